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

// Bounded is a Prior on a finite interval that stays precise where x rounds to an end of it.
// Implementing it is optional.
type Bounded interface {
	Prior
	// LogitLogProb returns the log density of z = log((x-lo)/(hi-x)), and its derivative.
	LogitLogProb(z float64) (logProb, score float64)
}

// tailed is a prior that knows its moments: E|x|ᵏ is finite for lo < k < hi.
type tailed interface {
	moments() (lo, hi float64)
}
