package gmrf

// Precision computes a field's precision matrix Q(θ) on a fixed pattern, without allocating.
// Hyperparameters are on their working scales. One Precision serves one goroutine.
//
// The field's log density is ½ logDet - ½ xᵀQx - ½ r log 2π, with respect to Lebesgue measure on the
// subspace that its constraints leave. There logDet is the sum of the logarithms of the r eigenvalues of Q
// on that subspace that are not zero.
type Precision interface {
	// Fill writes the lower triangle of Q into values, in the pattern's order.
	Fill(working, values []float64) (logDet float64, err error)
	// Pullback sets gradient to the derivative of ½ logDet + Σₑ adjoint[e]·values[e].
	// It is called after Fill with the same hyperparameters.
	Pullback(working, adjoint, gradient []float64)
}

// Derived is a further quantity that a field reports: a function of its hyperparameters on their working scales.
type Derived struct {
	Name  string
	Value func(working []float64) float64
	// Positive says that the value is above zero, so that it is summarised through its logarithm.
	Positive bool
}
