package hamiltonian

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/special"
)

const (
	historyLength = 256
	leastHistory  = 20
	maxRank       = 24
	leastStretch  = 1.4 // a direction that needs less is not worth its cost in every step
)

// history keeps the latest points of a window, to find a correction of low rank from them.
type history struct {
	points []Point
	count  int
}

func (h *history) add(p *Point) {
	at := h.count % historyLength
	if at == len(h.points) {
		h.points = append(h.points, NewPoint(len(p.X)))
	}
	h.points[at].Set(p)
	h.count++
}

// correct returns base with the stretches that the points call for, and forgets the points.
//
// The directions come from most of the points, and the stretch along each from the others. In many
// dimensions some directions stand out by chance, and those then fail to stand out again.
func (h *history) correct(ctx context.Context, base factor) metric {
	points := h.points[:min(h.count, historyLength)]
	h.count = 0
	if len(points) < leastHistory {
		return base
	}
	scratch := make([]float64, len(points[0].X))
	var all cloud
	for _, p := range points {
		base.whiten(scratch, p.X)
		copy(p.X, scratch)
		base.pull(scratch, p.Grad)
		copy(p.Grad, scratch)
		all.draws, all.grads = append(all.draws, p.X), append(all.grads, p.Grad)
	}
	centre(all.draws)
	centre(all.grads)
	cut := len(points) * 3 / 4
	found, held := cloud{all.draws[:cut], all.grads[:cut]}, cloud{all.draws[cut:], all.grads[cut:]}

	corrected := &stretched{base: base, scratch: scratch}
	for _, u := range found.axes(ctx, found.subspace(min(maxRank, cut/3))) {
		if stretch := held.scale(u); special.Finite(math.Log(stretch)) && max(stretch, 1/stretch) > leastStretch {
			corrected.directions, corrected.excess = append(corrected.directions, u), append(corrected.excess, stretch-1)
		}
	}
	if len(corrected.directions) == 0 {
		return base
	}
	return corrected
}
