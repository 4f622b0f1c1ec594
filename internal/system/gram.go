package system

import (
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/pages"
	"github.com/latentgo/latent/internal/parallel"
)

// NewMatrix returns a zero matrix on the pattern of H, with the room past its end that AddGram needs.
func (d *Design) NewMatrix() []float64 {
	size := d.columnStart[d.nodes]
	return pages.Make[float64](size + len(d.arranged().plan.standsIn))[:size]
}

// Room is scratch space for one thread's chunk of rows.
type Room struct {
	A, B, C [Chunk]float64
	More    []float64 // grown by whoever needs it
}

// AddGram adds AᵀWA to h, which is from NewMatrix. There is a room for each of the team, or for each chunk.
func (d *Design) AddGram(team *parallel.Team, rooms []Room, w, h []float64) {
	d = d.arranged()
	standIns := h[len(h):cap(h)]
	clear(standIns)
	parallel.Each(team, len(d.plan.corner), gram{d, rooms, w, h[:cap(h)]}, gram.addPart)
	for k, place := range d.plan.standsIn {
		h[place] += standIns[k]
	}
}

// gram is one call of AddGram.
type gram struct {
	*Design
	rooms []Room
	w, h  []float64
}

func (g gram) addPart(worker, part int) {
	room := &g.rooms[worker]
	for first := part * g.plan.partRows; first < min((part+1)*g.plan.partRows, g.Rows); first += Chunk {
		w := g.inOrder(g.w, first, min(first+Chunk, g.Rows), room.A[:])
		g.addSparseGram(first, w, g.h)
		g.addCrossGram(first, w, g.h)
		g.addDenseGram(first, w, g.h[g.plan.corner[part]:], room.B[:len(w)])
	}
}

// addSparseGram adds a chunk's share of ZᵀWZ.
func (d *Design) addSparseGram(first int, w, h []float64) {
	start, pair := d.Start[first:][:len(w)+1], d.plan.pair
	p := int(d.pairStart[first/Chunk])
	for i, weight := range w {
		row := d.Value[start[i]:start[i+1]]
		switch len(row) {
		case 1:
			h[pair[p]] += weight * row[0] * row[0]
			p++
		case 2:
			a, b, at := weight*row[0], row[1], pair[p:p+3]
			h[at[0]] += a * row[0]
			h[at[1]] += a * b
			h[at[2]] += weight * b * b
			p += 3
		default:
			for e, a := range row {
				a *= weight
				for _, b := range row[e:] {
					h[pair[p]] += a * b
					p++
				}
			}
		}
	}
}

// lanes is how many dense columns share one pass over the sparse entries.
const lanes = 4

// columns returns a chunk of the dense columns from k on.
func (d *Design) columns(k, first, last int) (a, b, c, e []float64) {
	return d.Column(k)[first:last], d.Column(k + 1)[first:last], d.Column(k + 2)[first:last], d.Column(k + 3)[first:last]
}

// addCrossGram adds a chunk's share of XᵀWZ.
func (d *Design) addCrossGram(first int, w, h []float64) {
	tail, value := d.plan.tail, d.Value[:len(d.plan.tail)]
	ends, k := d.Start[first+1:][:len(w)], 0
	for ; k+lanes <= d.Width; k += lanes {
		x0, x1, x2, x3 := d.columns(k, first, first+len(w))
		e, h := int(d.Start[first]), h[k:]
		for i, weight := range w {
			w0, w1, w2, w3 := weight*x0[i], weight*x1[i], weight*x2[i], weight*x3[i]
			for end := int(ends[i]); e < end; e++ {
				z, sums := value[e], (*[lanes]float64)(h[tail[e]:])
				sums[0] += z * w0
				sums[1] += z * w1
				sums[2] += z * w2
				sums[3] += z * w3
			}
		}
	}
	for ; k < d.Width; k++ {
		column, e, h := d.Column(k)[first:][:len(w)], int(d.Start[first]), h[k:]
		for i, weight := range w {
			weight *= column[i]
			for end := int(ends[i]); e < end; e++ {
				h[tail[e]] += weight * value[e]
			}
		}
	}
}

// addDenseGram adds a chunk's share of XᵀWX to the corner of H.
func (d *Design) addDenseGram(first int, w, corner, weighted []float64) {
	for k := range d.Width {
		column := d.Column(k)[first:][:len(w)]
		for i, weight := range w {
			weighted[i] = weight * column[i]
		}
		for l := range d.Width - k {
			corner[l] += kernel.Dot(weighted, d.Column(k + l)[first:])
		}
		corner = corner[d.Width-k:]
	}
}
