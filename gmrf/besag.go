package gmrf

import (
	"context"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/prior"
)

// Besag is the intrinsic conditional autoregression on a graph: given the others, an area is centred on the mean
// of its neighbours (Besag, York and Mollié, 1991). Each connected part sums to zero, and is scaled so that sd is
// the geometric mean of its areas' standard deviations. An island is N(0, sd²).
//
// Labels and Values name areas by the graph's labels. An Index counts them from 0. Areas without data stay in the field.
type Besag struct {
	Graph *areal.Graph
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
}

const independentIslands = "independent, with the standard deviation sd"

// Compile implements Field.
func (f Besag) Compile(ctx context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	graph, err := newICAR(ctx, f.Graph, data.allowance())
	if err != nil {
		return nil, err
	}
	s := scaledMatrix(graph.matrix, graph.rank(), graph.logDet)
	s.Hypers = []prior.Hyper{sd}
	onGraph(s, "besag", f.Graph, independentIslands)
	return graph.constrain(ctx, s)
}
