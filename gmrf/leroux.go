package gmrf

import (
	"context"
	"math"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Leroux has the precision (λR + (1-λ)I)/sd², where R is a graph's Laplacian, unscaled (Leroux, Lei and Breslow, 2000).
// It is proper and has no constraint. It takes the locations of Besag, and reports sd and lambda.
type Leroux struct {
	Graph *areal.Graph
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
	// Mixing is the prior of λ. Nil means uniform.
	Mixing prior.Prior
}

// Compile implements Field.
func (f Leroux) Compile(_ context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	neighbors, err := laplacian(f.Graph)
	if err != nil {
		return nil, err
	}
	n := f.Graph.Len()
	shifted := newShiftedLogDet(neighbors, ones(n), data.allowance())
	s := sum(func() Precision { return &lerouxWeights{n: float64(n), shifted: shifted.reader()} }, neighbors, csr.Identity(n))
	s.Hypers = []prior.Hyper{sd, hyper("lambda", prior.Proportion, f.Mixing, prior.Uniform(0, 1))}
	onGraph(s, "leroux", f.Graph, "independent, with the variance sd²/(1-lambda)")
	return s, nil
}

// lerouxWeights uses |λR + (1-λ)I| = λⁿ |R + exp(-logit λ) I|.
type lerouxWeights struct {
	n       float64
	shifted logDetReader
	slope   float64
}

func (p *lerouxWeights) SetContext(ctx context.Context) { p.shifted.ctx = ctx }

func (p *lerouxWeights) Fill(working, weights []float64) (logDet float64, err error) {
	logWeight := logLogistic(working[1]) - 2*working[0]
	weights[0], weights[1] = math.Exp(logWeight), math.Exp(logWeight-working[1])
	logDet, p.slope, err = p.shifted.at(-working[1])
	return logDet + p.n*logWeight, err
}

func (p *lerouxWeights) Pullback(working, adjoint, gradient []float64) {
	precision, lambda, rest := math.Exp(-2*working[0]), special.Logistic(working[1]), special.Logistic(-working[1])
	gradient[0] = -p.n - 2*precision*(lambda*adjoint[0]+rest*adjoint[1])
	gradient[1] = (p.n*rest-p.slope)/2 + precision*lambda*rest*(adjoint[0]-adjoint[1])
}
