package lgm

import (
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
)

// Scale says what is predicted for a row.
type Scale int

const (
	// Response is the mean of the response, zeros included. For a binomial it is the chance of success.
	Response Scale = Scale(predict.Response)
	// Link is the linear predictor.
	Link Scale = Scale(predict.Link)
	// Observation is a new response, with the family's own noise.
	Observation Scale = Scale(predict.Observation)
)

// String returns the scale's name in lower case.
func (s Scale) String() string {
	if s < Response || s > Observation {
		return "unknown scale"
	}
	return [...]string{"response", "link", "observation"}[s]
}

// The default and the largest number of draws of a prediction.
const (
	DefaultDraws = predict.DefaultDraws // 4,000
	MaxDraws     = 10_000_000
)

// PredictOptions say what is predicted. The zero value gives the mean response.
type PredictOptions struct {
	Scale Scale
	// Without names terms and covariates that count as zero, and that new rows then need not have. Leaving out a term of
	// groups gives the typical group. To average over groups, predict a group that the fit has not seen.
	Without []string
	// WithoutOffset leaves out the offset, which turns an expected count into a rate or a relative risk.
	WithoutOffset bool
	// Draws is the number behind joint questions and new observations. The default is DefaultDraws, or as many as a sampler left.
	Draws int
	// Seed fixes the draws.
	Seed uint64
	// Threads limits the goroutines at work. The default is that of the fit, or else GOMAXPROCS. It changes no result.
	Threads int
}

// bytesPerDraw is what a summary holds for each draw, whatever the rows.
const bytesPerDraw = 100

func (o PredictOptions) check() error {
	switch {
	case o.Scale < Response || o.Scale > Observation:
		return fault.Input("the scale %d is none of Response, Link and Observation", int(o.Scale))
	case o.Draws < 0 || o.Draws == 1 || o.Threads < 0:
		return fault.Input("there are %d draws on %d threads: take at least 2 draws, and no negative number of threads", o.Draws, o.Threads)
	case o.Draws > MaxDraws:
		return &fault.LimitError{What: "draws", Need: float64(o.Draws), Limit: MaxDraws}
	}
	return nil
}
