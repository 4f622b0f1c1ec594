package likelihood

import (
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/prior"
)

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
	// Responses has the response of each observed row. It is nil for a Stack, and may be for a user's own family.
	Responses []float64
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
	// NewPredictor returns a Predictor that shares nothing changeable with any other.
	// It is nil for a family that cannot describe new responses.
	NewPredictor func() Predictor
	// Spec is the family without its rows and priors, for saving. It is nil for a user's own family.
	Spec *Spec
	// Parts tells how a Stack's rows and hyperparameters are divided. It is nil for any other family.
	Parts []Span

	levelSpread float64
}

// LevelSpread returns how far, as a standard deviation, the hyperparameters may move the level of the given rows'
// linear predictor away from Guess. Nil means all rows. An intercept's default prior must be at least that wide.
func (l *Likelihood) LevelSpread(rows []int) float64 {
	spread := l.levelSpread
	for _, part := range l.Parts {
		holds := func(row int) bool { return row >= part.FirstRow && row < part.FirstRow+len(part.Likelihood.Observed) }
		if rows == nil || slices.ContainsFunc(rows, holds) {
			spread = max(spread, part.Likelihood.LevelSpread(nil))
		}
	}
	return spread
}

// Batch receives the log density ℓ, constants included, and its derivatives in the linear predictor for a run of rows.
// Only the slices that are not nil are filled, and those come first. Rows without a response get zeros.
// The slices must not overlap each other or the linear predictor. For a finite predictor no result is NaN, but
// where LogProb overflows to -Inf its derivatives may be infinite.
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

// Predictor describes the response of any row, observed or not, given its linear predictor.
// Between calls of SetHypers its methods may run concurrently.
type Predictor interface {
	// SetHypers takes the hyperparameters on their working scales. Its cost does not grow with the rows.
	SetHypers(working []float64)
	// Mean sets dst to the mean response of the rows from first on, one for each element of eta. That is the
	// overall mean, zeros included, and for a binomial the chance of success. dst may be eta itself.
	Mean(first int, eta, dst []float64)
	// MeanForm tells whether a row's mean is factor·η or factor·exp(η). The form does not depend on the hyperparameters.
	MeanForm(row int) (form MeanForm, factor float64)
	// Rand draws a new response. It is NaN where the row lacks its trials or known deviation.
	Rand(row int, eta float64, rng *rand.Rand) float64
	// CDF returns P(Y < y) and P(Y ≤ y) for the row's response y, or NaN if it has none.
	// For a censored time they are P(Y < y) and 1.
	CDF(row int, eta float64) (below, upTo float64)
}

// MeanForm is how the mean response depends on the linear predictor η.
type MeanForm int

const (
	MeanOther    MeanForm = iota // neither of the others
	MeanIdentity                 // factor·η
	MeanExp                      // factor·exp(η)
)
