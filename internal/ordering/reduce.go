package ordering

import (
	"context"
	"math"
	"slices"
)

// reduction takes out of a graph the vertices whose place is plain without a search: dense rows go
// last, and the ends of chains, the leaves of trees and the spokes of hubs go first. For most
// models without a spatial field that is all of them.
type reduction struct {
	graph       Graph
	state       []state
	degree      []int32 // counts the neighbours that are neither dense nor peeled
	first, last []int32
}

type state uint8

const (
	inCore state = iota
	queued       // to be peeled
	dense
	peeled
	spoke
)

const (
	maxPeeledDegree = 4 // the test for a clique is quadratic in the degree
	hubRatio        = 8 // how many times a spoke's degree its neighbours have, on average
)

func reduce(ctx context.Context, g Graph) (*reduction, error) {
	n := g.Size()
	r := &reduction{graph: g, state: make([]state, n), degree: make([]int32, n), first: make([]int32, 0, n)}
	r.postponeDense()
	r.peel(ctx)
	if len(r.first)+len(r.last) < n && ctx.Err() == nil {
		r.takeSpokes()
	}
	return r, ctx.Err()
}

func (r *reduction) postponeDense() {
	g, n := r.graph, float64(r.graph.Size())
	threshold := int32(min(0.75*n, max(2*math.Sqrt(n), 10*float64(len(g.Adjacent))/max(n, 1))))
	for v := range int32(g.Size()) {
		r.degree[v] += g.Degree(v)
		if g.Degree(v) >= threshold {
			r.state[v], r.last = dense, append(r.last, v)
			for _, u := range g.Neighbours(v) {
				r.degree[u]--
			}
		}
	}
	slices.SortStableFunc(r.last, func(a, b int32) int { return int(g.Degree(a) - g.Degree(b)) })
}

// peel eliminates vertices whose neighbours are a clique, which makes no fill. It goes breadth
// first: a chain is taken from both ends in turn, so consecutive columns are independent, and the
// processor overlaps them.
func (r *reduction) peel(ctx context.Context) {
	try := func(v int32) {
		if r.state[v] == inCore && r.degree[v] <= maxPeeledDegree && (r.degree[v] <= 1 || r.inClique(v)) {
			r.state[v], r.first = queued, append(r.first, v)
		}
	}
	for v := range int32(r.graph.Size()) {
		try(v)
	}
	for next := 0; next < len(r.first) && !interrupted(ctx, next); next++ {
		r.state[r.first[next]] = peeled
		for _, u := range r.graph.Neighbours(r.first[next]) {
			r.degree[u]--
			try(u)
		}
	}
}

func (r *reduction) inClique(v int32) bool {
	var (
		members [maxPeeledDegree]int32
		count   int
	)
	for _, u := range r.graph.Neighbours(v) {
		if r.state[u] > queued {
			continue
		}
		for _, w := range members[:count] {
			if _, found := slices.BinarySearch(r.graph.Neighbours(u), w); !found {
				return false
			}
		}
		members[count] = u
		count++
	}
	return true
}

// takeSpokes eliminates vertices of far lower degree than their neighbours, like the many levels
// of one factor crossed with the few of another. Minimum degree would take them first too, but
// would scan the long lists of the neighbours for each. No two spokes are adjacent.
func (r *reduction) takeSpokes() {
	isSpoke := func(v int32) bool {
		own, total := int64(r.degree[v]), int64(0)
		for _, u := range r.graph.Neighbours(v) {
			if r.state[u] == inCore || r.state[u] == spoke {
				if r.degree[u] <= r.degree[v] {
					return false
				}
				total += int64(r.degree[u])
			}
		}
		return total >= hubRatio*own*own
	}
	before, fill := len(r.first), 0.0
	for v := range int32(r.graph.Size()) {
		if r.state[v] == inCore && isSpoke(v) {
			r.state[v], r.first = spoke, append(r.first, v)
			fill += float64(r.degree[v]) * float64(r.degree[v])
		}
	}
	// The core lists their fill, which must not take far more memory than the graph.
	if hubs := float64(r.graph.Size() - len(r.first) - len(r.last)); min(fill, hubs*hubs) > 2*float64(len(r.graph.Adjacent)) {
		for _, v := range r.first[before:] {
			r.state[v] = inCore
		}
		r.first = r.first[:before]
	}
}

// core returns the graph that is left, with the fill that the spokes make, and its vertices' names.
func (r *reduction) core() (Graph, []int32) {
	g, local := r.graph, r.degree
	names := make([]int32, 0, g.Size()-len(r.first)-len(r.last))
	edges := 0
	for v, s := range r.state {
		if s == inCore {
			edges += int(r.degree[v])
			local[v], names = int32(len(names)), append(names, int32(v))
		}
	}
	if len(names) == g.Size() {
		return g, names
	}
	core := Graph{make([]int32, 1, len(names)+1), make([]int32, 0, edges)}
	seenBy := filled(len(names), None)
	for i, v := range names {
		link := func(u int32) {
			if r.state[u] == inCore && u != v && seenBy[local[u]] != int32(i) {
				seenBy[local[u]], core.Adjacent = int32(i), append(core.Adjacent, local[u])
			}
		}
		for _, u := range g.Neighbours(v) {
			link(u)
			if r.state[u] == spoke && len(core.Adjacent)-int(core.Start[i]) < len(names)-1 {
				for _, w := range g.Neighbours(u) {
					link(w)
				}
			}
		}
		core.Start = append(core.Start, int32(len(core.Adjacent)))
	}
	return core, names
}

// expand returns the order of the whole graph, given that of the core.
func (r *reduction) expand(coreOrder, names []int32) []int32 {
	order := r.first
	if len(names) > 0 {
		order = append(make([]int32, 0, r.graph.Size()), r.first...) // the core may be ordered more than once
	}
	for _, i := range coreOrder {
		order = append(order, names[i])
	}
	return append(order, r.last...)
}
