package prior

// Prior is a distribution of one parameter on its natural scale.
type Prior interface {
	LogProb(x float64) float64
	// Score returns the derivative of LogProb.
	Score(x float64) float64
	Quantile(p float64) float64
	// Support returns the ends of the range of values, which may be infinite.
	Support() (lo, hi float64)
	// String returns the prior as a formula writes it.
	String() string
}
