package ordering

import "context"

// bisect sets best to a bisection of the piece, and members to its vertices as a sweep met them.
func (d *dissector) bisect(ctx context.Context, p *piece) {
	n, s := len(p.names), &d.search
	g := &weighted{Graph: p.graph, weight: d.ones[:n], total: int32(n)}
	s.random = p.seed
	coarsen := n >= smallestCoarsened && !p.sweepWon
	if coarsen && p.irregular() {
		s.sweep(g, &d.best, 0)
	} else {
		d.trySweeps(ctx, g, p.touches)
	}
	d.members = append(d.members[:0], s.order...)
	if coarsen {
		trials := 1
		if n >= d.whole.Size()/12 {
			trials = 3 // the first separators make most of the work
		}
		s.multilevel(ctx, g, &d.trial, trials)
		if d.keepTrial() || p.irregular() {
			p.multilevelWins++
		} else {
			p.sweepWon = true
		}
	}
}

func (d *dissector) keepTrial() bool {
	better := cost(d.trial.weight) < cost(d.best.weight)
	if better {
		d.best, d.trial = d.trial, d.best
	}
	return better
}

// trySweeps looks for a cut parallel to either of the last two, and for one across the longest way.
func (d *dissector) trySweeps(ctx context.Context, g *weighted, touches []uint8) {
	s := &d.search
	s.far, d.best.weight = 0, [3]int32{}
	for k := range 4 {
		sources := d.members[:0]
		for v := 0; k < 2 && v < len(touches); v++ {
			if touches[v]>>k&1 != 0 {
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
