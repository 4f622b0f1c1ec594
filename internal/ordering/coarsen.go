package ordering

import (
	"context"
	"math"
	"slices"
)

// shuffleWindow lets vertices be matched in random order without leaving the cache.
const shuffleWindow = 512

// coarsen merges pairs of vertices along heavy edges. It returns nil if too few pairs are found, or ctx ends.
func (s *separatorSearch) coarsen(ctx context.Context, g *weighted) (coarse *weighted, coarseOf []int32) {
	n, mate := g.Size(), s.match(g)
	coarseOf = make([]int32, n)
	size := int32(0)
	for v, u := range mate {
		if int32(v) <= u {
			coarseOf[v], coarseOf[u] = size, size
			size++
		}
	}
	if int(size) > n-n/8 || ctx.Err() != nil {
		return nil, nil
	}
	start, weight := make([]int32, size+1), make([]int32, size)
	loops := int32(len(g.Adjacent)) // a spare place, which takes the edges within a pair
	s.adjacent, s.edgeWeight = resized(s.adjacent, int(loops)+1), resized(s.edgeWeight, int(loops)+1)
	clear(s.edgeWeight)
	where, end := filled(int(size), None), int32(0)
	for v, u := range mate {
		if interrupted(ctx, v) {
			return nil, nil
		}
		if int32(v) > u {
			continue
		}
		c := coarseOf[v]
		where[c], weight[c] = loops, g.weight[v]
		end = s.addEdges(g, int32(v), coarseOf, where, start[c], end)
		if int32(v) != u {
			weight[c] += g.weight[u]
			end = s.addEdges(g, u, coarseOf, where, start[c], end)
		}
		where[c], start[c+1] = None, end
	}
	return &weighted{Graph{start, slices.Clone(s.adjacent[:end])}, weight, slices.Clone(s.edgeWeight[:end]), g.total}, coarseOf
}

// addEdges adds the edges of v to the coarse list from first to end, and returns its new end.
// A neighbour is in the list already if where holds a place from first on.
func (s *separatorSearch) addEdges(g *weighted, v int32, coarseOf, where []int32, first, end int32) int32 {
	adjacent, edgeWeight, weights := s.adjacent, s.edgeWeight, g.edgeWeights(v)
	for k, u := range g.Neighbours(v) {
		c := coarseOf[u]
		isNew := int32(oneIf(where[c] < first))
		at := where[c] + isNew*(end-where[c])
		where[c], adjacent[at], end = at, c, end+isNew
		edgeWeight[at] += weights[k]
	}
	return end
}

// edgeWeights returns at least a weight for each edge of v.
func (g *weighted) edgeWeights(v int32) []int32 {
	if g.edgeWeight == nil {
		return g.weight
	}
	return g.edgeWeight[g.Start[v]:]
}

// match pairs each vertex with the free neighbour that has the heaviest edge for its own weight,
// or else with itself.
func (s *separatorSearch) match(g *weighted) []int32 {
	n := g.Size()
	s.pull, s.appeal = resized(s.pull, n), resized(s.appeal, n)
	mate, visit, appeal := make([]int32, n), s.pull, s.appeal
	for i := range visit {
		j := i - int(s.intN(min(i+1, shuffleWindow)))
		visit[i] = visit[j]
		visit[j], mate[i] = int32(i), int32(i)
		// Zero marks a vertex that is taken, or too heavy to grow.
		appeal[i] = float32(oneIf(g.weight[i] <= 1+g.total/coarsest)) / float32(g.weight[i])
	}
	for _, v := range visit {
		if appeal[v] == 0 {
			continue
		}
		// The rating and the neighbour share a word, so that the search is a running maximum.
		best, weights := uint64(0), g.edgeWeights(v)
		for k, u := range g.Neighbours(v) {
			best = max(best, uint64(math.Float32bits(float32(weights[k])*appeal[u]))<<32|uint64(^uint32(u)))
		}
		if u := int32(^best); best>>32 != 0 {
			mate[v], mate[u], appeal[v], appeal[u] = u, v, 0, 0
		}
	}
	return mate
}
