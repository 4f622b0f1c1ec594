package ordering

import "context"

// bisect sets best to a bisection of the piece, and members to its vertices in an order that keeps
// neighbours close: that of a sweep, or the one that an earlier sweep left.
func (d *dissector) bisect(ctx context.Context, p *piece) {
	n, s := len(p.names), &d.search
	g := &weighted{Graph: p.graph, weight: d.ones[:n], total: int32(n)}
	s.random = p.seed
	coarsen := n >= smallestCoarsened && !p.sweepWon
	if coarsen && p.irregular() {
		s.multilevel(ctx, g, &d.best, d.trials(n))
		d.members = d.members[:0]
		for v := range int32(n) {
			d.members = append(d.members, v)
		}
		return
	}
	d.trySweeps(ctx, g, p)
	d.members = append(d.members[:0], s.order...)
	if coarsen {
		if s.multilevel(ctx, g, &d.trial, d.trials(n)); d.keepTrial() {
			p.multilevelWins++
		} else {
			p.sweepWon = true
		}
	}
}

// trials is greater for the first separators, which make most of the work.
func (d *dissector) trials(n int) int {
	if n >= d.whole.Size()/12 {
		return 3
	}
	return 1
}

func (d *dissector) keepTrial() bool {
	better := cost(d.trial.weight) < cost(d.best.weight)
	if better {
		d.best, d.trial = d.trial, d.best
	}
	return better
}

// trySweeps looks for a cut parallel to either of the last two, and for one across the longest way.
func (d *dissector) trySweeps(ctx context.Context, g *weighted, p *piece) {
	s := &d.search
	s.far, d.best.weight = 0, [3]int32{}
	borders := []uint8{1, 2, 0, 0}
	if p.irregular() {
		borders = []uint8{2, 0}
	}
	for _, border := range borders {
		sources := d.members[:0]
		for v := 0; border != 0 && v < len(p.touches); v++ {
			if p.touches[v]&border != 0 {
				sources = append(sources, int32(v))
			}
		}
		if d.members = sources; len(sources) == 0 || len(sources) > g.Size()/2 {
			sources = append(sources[:0], s.far)
		}
		s.sweep(g, &d.trial, sources...)
		if d.keepTrial(); ctx.Err() != nil {
			return
		}
	}
	if d.best.weight != [3]int32{} {
		s.refine(g, &d.best)
	}
}
