package ordering

import (
	"context"

	"github.com/latentgo/latent/internal/parallel"
)

const (
	// A piece up to these sizes is left to minimum degree, which does better on irregular graphs.
	leafSize          = 160
	irregularLeafSize = 500

	smallestCoarsened = 2500 // a smaller piece is only swept
)

// piece is a part of the graph that has yet to be ordered.
type piece struct {
	graph   Graph   // empty in a piece that is too small to split
	names   []int32 // its vertices in the whole graph; once it is done, its part of the order
	touches []uint8 // for each vertex, bit k is set if it borders the separator of k+1 splits ago
	seed    uint64

	// The method that suits a piece tends to suit its sides, which then skip the other.
	sweepWon       bool
	multilevelWins int
}

func (p *piece) irregular() bool { return p.multilevelWins >= 2 }

func (p *piece) isLeaf() bool {
	return len(p.names) <= leafSize || p.irregular() && len(p.names) <= irregularLeafSize
}

// dissector orders pieces, one at a time.
type dissector struct {
	whole Graph
	ones  []int32

	search                     separatorSearch
	best, trial                bisection
	members, arranged, renamed []int32

	degree minimumDegree
	leaf   Graph
	local  []int32 // the name in the leaf of each vertex of the whole graph, None between uses
}

// dissect is nested dissection: it orders a separator after the two sides that it leaves, and each
// side in the same way.
func dissect(ctx context.Context, g Graph, threads int) ([]int32, error) {
	order, ones := make([]int32, g.Size()), filled(g.Size(), 1)
	for v := range order {
		order[v] = int32(v)
	}
	dissectors := make([]dissector, parallel.Workers(threads, g.Size()/1000))
	for i := range dissectors {
		dissectors[i].whole, dissectors[i].ones = g, ones
	}
	// Breadth first until every thread has several pieces, and then each depth first, in cache.
	pieces := []piece{{graph: g, names: order, touches: make([]uint8, g.Size())}}
	for len(pieces) > 0 && len(pieces) < 4*(len(dissectors)-1) {
		sides := make([][]piece, len(pieces))
		err := parallel.For(ctx, len(dissectors), len(pieces), func(worker, i int) (err error) {
			sides[i], err = dissectors[worker].step(ctx, &pieces[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		pieces = nil
		for _, pair := range sides {
			pieces = append(pieces, pair...)
		}
	}
	return order, parallel.For(ctx, len(dissectors), len(pieces), func(worker, i int) error {
		return dissectors[worker].finish(ctx, &pieces[i])
	})
}

func (d *dissector) finish(ctx context.Context, p *piece) error {
	sides, err := d.step(ctx, p)
	for i := 0; i < len(sides) && err == nil; i++ {
		err = d.finish(ctx, &sides[i])
	}
	return err
}

// step splits a piece and returns its sides, or orders it whole.
func (d *dissector) step(ctx context.Context, p *piece) ([]piece, error) {
	defer func() { *p = piece{} }()
	if !p.isLeaf() {
		d.bisect(ctx, p)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if w := d.best.weight; min(w[left], w[right]) > int32(len(p.names)/20) {
			return d.split(p), nil
		}
	}
	return nil, d.orderLeaf(ctx, p.names)
}

// split arranges the names of a piece as left, right and separator, and returns the two sides.
func (d *dissector) split(p *piece) []piece {
	g, part, size := p.graph, d.best.part, d.best.weight
	for v := range p.touches {
		p.touches[v] <<= 1
	}
	for _, v := range d.best.separator {
		for _, u := range g.Neighbours(v) {
			p.touches[u] |= 1
		}
	}
	starts := [3]int32{0, size[left], size[left] + size[right]}
	d.arranged, d.renamed = resized(d.arranged, g.Size()), resized(d.renamed, g.Size())
	arranged, local := d.arranged, d.renamed
	var count, edges [3]int32
	for _, v := range d.members {
		own := part[v]
		arranged[starts[own]+count[own]], local[v] = v, count[own]
		count[own], edges[own] = count[own]+1, edges[own]+g.Degree(v)
	}
	sides := make([]piece, 2)
	for own := range middle {
		members := arranged[starts[own]:][:size[own]]
		side := &sides[own]
		*side = piece{names: p.names[starts[own]:][:size[own]], seed: 2*p.seed + uint64(own) + 1, sweepWon: p.sweepWon, multilevelWins: p.multilevelWins}
		if side.isLeaf() {
			continue
		}
		start, adjacent, end := make([]int32, len(members)+1), make([]int32, edges[own]), 0
		side.touches = make([]uint8, len(members))
		for i, v := range members {
			for _, u := range g.Neighbours(v) {
				adjacent[end] = local[u]
				end += oneIf(part[u] == own)
			}
			start[i+1], side.touches[i] = int32(end), p.touches[v]
		}
		side.graph = Graph{start, adjacent[:end]}
	}
	for i, v := range arranged {
		arranged[i] = p.names[v]
	}
	copy(p.names, arranged)
	return sides
}

// orderLeaf orders vertices by minimum degree, counting their neighbours in the separators around.
func (d *dissector) orderLeaf(ctx context.Context, names []int32) error {
	if d.local == nil {
		d.local = filled(d.whole.Size(), None)
	}
	members, free := append(d.members[:0], names...), int32(len(names))
	for i, v := range names {
		d.local[v] = int32(i)
	}
	start, adjacent := append(d.leaf.Start[:0], 0), d.leaf.Adjacent[:0]
	for i := 0; i < len(members); i++ {
		inside := int32(i) < free
		for _, u := range d.whole.Neighbours(members[i]) {
			if inside && d.local[u] == None {
				d.local[u], members = int32(len(members)), append(members, u)
			}
			if inside || uint32(d.local[u]) < uint32(free) {
				adjacent = append(adjacent, d.local[u])
			}
		}
		start = append(start, int32(len(adjacent)))
	}
	for _, v := range members {
		d.local[v] = None
	}
	d.leaf, d.members = Graph{start, adjacent}, members
	order, err := d.degree.run(ctx, d.leaf, len(names))
	for k, i := range order {
		names[k] = members[i]
	}
	return err
}
