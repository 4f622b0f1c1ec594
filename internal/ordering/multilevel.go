package ordering

import (
	"context"
	"slices"
)

const (
	coarsest       = 80  // vertices at which coarsening stops
	coarsestTrials = 3   // sweeps of the coarsest graph
	trialShrink    = 20  // several trials part ways once the graph is so many times smaller
	shuffleWindow  = 512 // vertices are matched at random, but without leaving the cache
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
		coarse, coarseOf = s.coarsen(g)
	}
	if coarse == nil {
		s.bestOf(g, b, coarsestTrials, func(trial *bisection) {
			s.sweep(g, trial, s.intN(g.Size()))
			s.refine(g, trial)
		})
		return
	}
	var rough bisection
	s.multilevel(ctx, coarse, &rough, trials)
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

// coarsen merges pairs of vertices along heavy edges. It returns nil if too few pairs are found.
func (s *separatorSearch) coarsen(g *weighted) (coarse *weighted, coarseOf []int32) {
	n := g.Size()
	mate := s.match(g)
	coarseOf = make([]int32, n)
	size := int32(0)
	for v, u := range mate {
		if int32(v) <= u {
			coarseOf[v], coarseOf[u] = size, size
			size++
		}
	}
	if int(size) > n-n/8 {
		return nil, nil
	}
	start, weight := make([]int32, size+1), make([]int32, size)
	s.adjacent, s.edgeWeight = resized(s.adjacent, len(g.Adjacent)+1), resized(s.edgeWeight, len(g.Adjacent)+1)
	adjacent, edgeWeight := s.adjacent, s.edgeWeight
	// where holds the place of each neighbour, which is in the list at hand if it is past its start.
	where, end := filled(int(size), None), int32(0)
	loops := int32(len(g.Adjacent)) // a spare place, which takes the edges within a pair
	for v, u := range mate {
		if int32(v) > u {
			continue
		}
		c, first := coarseOf[v], end
		where[c] = loops
		for _, member := range [2]int32{int32(v), u} {
			weight[c] += g.weight[member]
			for k := g.Start[member]; k < g.Start[member+1]; k++ {
				d, w := coarseOf[g.Adjacent[k]], int32(1)
				if g.edgeWeight != nil {
					w = g.edgeWeight[k]
				}
				if where[d] < first {
					where[d], adjacent[end], edgeWeight[end] = end, d, w
					end++
				} else {
					edgeWeight[where[d]] += w
				}
			}
			if int32(v) == u {
				break
			}
		}
		where[c], start[c+1] = None, end
	}
	return &weighted{Graph{start, slices.Clone(adjacent[:end])}, weight, slices.Clone(edgeWeight[:end]), g.total}, coarseOf
}

// match pairs each vertex with a neighbour, or else with itself.
func (s *separatorSearch) match(g *weighted) []int32 {
	n := g.Size()
	mate, visit := filled(n, None), resized(s.pull, n)
	for i := range visit {
		j := i - int(s.intN(min(i+1, shuffleWindow)))
		visit[i] = visit[j]
		visit[j] = int32(i)
	}
	heaviest := g.total / (coarsest / 2)
	for _, v := range visit {
		if mate[v] != None {
			continue
		}
		best, bestRating := v, float32(0)
		for k := g.Start[v]; k < g.Start[v+1]; k++ {
			u := g.Adjacent[k]
			if mate[u] != None || g.weight[u]+g.weight[v] > heaviest {
				continue
			}
			if g.edgeWeight == nil {
				best = u
				break
			}
			if rating := float32(g.edgeWeight[k]) / float32(g.weight[u]); rating > bestRating {
				best, bestRating = u, rating
			}
		}
		mate[v], mate[best] = best, v
	}
	s.pull = visit
	return mate
}
