package likelihood

import "github.com/latentgo/latent/prior"

// Family is an observation model with its responses, as a user writes it. NaN marks a missing response.
type Family interface {
	// Compile checks the data and copies what it needs of them.
	Compile() (*Likelihood, error)
}

// Likelihood is a compiled Family. It is never changed, so it is safe for concurrent use.
type Likelihood struct {
	// Name describes the family in a summary.
	Name string
	// Observed tells for each row whether it has a response.
	Observed []bool
	// Hypers have their full names, such as "obs.sd".
	Hypers []prior.Hyper
	// Guess is a finite linear predictor for each row that suits its response. Newton starts there.
	Guess []float64
	// Unit is the size of a large change of the linear predictor: the responses' spread under an
	// identity link, and 1 under a log or logit link. Default priors scale with it.
	Unit float64
	// Quadratic says that the log density is quadratic in the linear predictor, so Laplace's method is exact.
	Quadratic bool
	// LogConcave says that the log density is concave in the linear predictor.
	LogConcave bool
	// NewEvaluator returns an Evaluator that shares nothing changeable with any other.
	NewEvaluator func() Evaluator
}

// Batch receives the log density ℓ, constants included, and its derivatives in the linear predictor for a run of rows.
// Only the slices that are not nil are filled, and those come first. Rows without a response get zeros.
type Batch struct {
	LogProb, D1, D2, D3 []float64
}

// Evaluator computes a likelihood a batch of rows at a time, without allocating.
// Between calls of SetHypers, Eval and EvalHyper may run concurrently on different rows.
type Evaluator interface {
	// SetHypers takes the hyperparameters on their working scales and caches what depends on them alone.
	SetHypers(working []float64)
	// Eval fills out for the rows from first on, one for each element of eta.
	Eval(first int, eta []float64, out Batch)
	// EvalHyper is like Eval for the derivatives of LogProb, D1 and D2 in hyperparameter k. D3 is always nil.
	EvalHyper(k, first int, eta []float64, out Batch)
}
