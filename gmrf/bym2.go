package gmrf

import (
	"context"
	"math"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// BYM2 is sd·(√φ u + √(1-φ) v), where u is a Besag field and v an IID one, both of unit scale (Riebler and others, 2016).
// Its nodes are the two summands, and its values their sum. It takes the locations of Besag, and reports sd and phi.
type BYM2 struct {
	Graph *areal.Graph
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
	// Mixing is the prior of φ, the part of the variance that is spatial. Nil means uniform. See also PCMixing.
	Mixing prior.Prior
}

// Compile implements Field.
func (f BYM2) Compile(ctx context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	graph, err := newICAR(ctx, f.Graph, data.allowance())
	if err != nil {
		return nil, err
	}
	n := f.Graph.Len()
	halves := bym2Weights{spatial: float64(graph.rank()), independent: float64(n), logDet: graph.logDet}
	first, second := csr.Select([]int{0}, 2), csr.Select([]int{1}, 2)
	s := sum(func() Precision { weights := halves; return &weights },
		csr.Kron(csr.Mul(csr.Transpose(first), first), graph.matrix),
		csr.Kron(csr.Mul(csr.Transpose(second), second), csr.Identity(n)))
	s.Hypers = []prior.Hyper{sd, hyper("phi", prior.Proportion, f.Mixing, prior.Uniform(0, 1))}
	s.Values = csr.Kron(denseRow([]float64{1, 1}), csr.Identity(n))
	onGraph(s, "bym2", f.Graph, independentIslands)
	return graph.constrain(ctx, s)
}

// bym2Weights gives the precisions of the two halves, 1/(sd²φ) and 1/(sd²(1-φ)).
type bym2Weights struct {
	spatial, independent float64 // the ranks
	logDet               float64 // of the spatial half at unit precision
	weights              [2]float64
}

func (p *bym2Weights) Fill(working, weights []float64) (float64, error) {
	spatial := -2*working[0] - logLogistic(working[1])
	independent := spatial + working[1]
	p.weights = [2]float64{math.Exp(spatial), math.Exp(independent)}
	copy(weights, p.weights[:])
	return p.logDet + p.spatial*spatial + p.independent*independent, nil
}

func (p *bym2Weights) Pullback(working, adjoint, gradient []float64) {
	spatial, independent := p.spatial/2+adjoint[0]*p.weights[0], p.independent/2+adjoint[1]*p.weights[1]
	gradient[0] = -2 * (spatial + independent)
	gradient[1] = independent*special.Logistic(working[1]) - spatial*special.Logistic(-working[1])
}
