package ordering

import "context"

const (
	coarsest       = 80 // vertices at which coarsening stops
	coarsestTrials = 3  // sweeps of the coarsest graph
	trialShrink    = 20 // several trials part ways once the graph is so many times smaller
)

// multilevel bisects a coarse version of the graph, in which a move shifts a whole region, and
// refines the separator on each finer version on the way back (Karypis and Kumar, 1998).
func (s *separatorSearch) multilevel(ctx context.Context, g *weighted, b *bisection, trials int) {
	if trials > 1 && g.Size() <= int(g.total)/trialShrink {
		s.bestOf(g, b, trials, func(trial *bisection) { s.multilevel(ctx, g, trial, 1) })
		return
	}
	var (
		coarse   *weighted
		coarseOf []int32
	)
	if g.Size() > coarsest && ctx.Err() == nil {
		coarse, coarseOf = s.coarsen(ctx, g)
	}
	if ctx.Err() != nil {
		return // the caller reports the context's error, and uses no bisection
	}
	if coarse == nil {
		s.bestOf(g, b, coarsestTrials, func(trial *bisection) {
			s.sweep(g, trial, s.intN(g.Size()))
			s.refine(g, trial)
		})
		return
	}
	var rough bisection
	if s.multilevel(ctx, coarse, &rough, trials); ctx.Err() != nil {
		return
	}
	b.part, b.weight, b.separator = resized(b.part, g.Size()), rough.weight, b.separator[:0]
	for v, c := range coarseOf {
		if b.part[v] = rough.part[c]; b.part[v] == middle {
			b.separator = append(b.separator, int32(v))
		}
	}
	s.refine(g, b)
}

// bestOf sets b to the cheapest of several bisections.
func (s *separatorSearch) bestOf(g *weighted, b *bisection, trials int, find func(*bisection)) {
	var trial bisection
	for i := range trials {
		if find(&trial); i == 0 || cost(trial.weight) < cost(b.weight) {
			*b, trial = trial, *b
		}
	}
}
