package cholesky

import "github.com/latentgo/latent/internal/kernel"

// gather returns the part of x that is in a front, padded with zeros.
func (s *Solver) gather(f *front, x []float64) []float64 {
	local := reserve(&s.local, s.factor.symbolic.tree.largest)[:tile*f.panels()]
	*(*lanes)(local[f.padded()-tile:]), *(*lanes)(local[len(local)-tile:]) = lanes{}, lanes{}
	copy(local, x[f.first:f.first+f.pivots])
	updated := local[f.padded():][:len(f.rows)]
	for k, row := range f.rows {
		updated[k] = x[row]
	}
	return local
}

func (s *Solver) forwardFront(f *front, x []float64) {
	local := s.gather(f, x)
	var b block
	for index := range f.blocks() {
		b.load(f, index, s.factor.storage)
		part := local[tile*b.first:]
		for j := range b.tiles {
			kernel.SubtractTimes(part[tile*j:], b.diagonal.From(j, 0), 1, part[:tile*j])
			kernel.SolveVectorForward((*lanes)(part[tile*j:]), b.diagonal.Diagonal(j))
		}
		kernel.SubtractTimes(part[tile*b.tiles:], b.below, b.panels, part[:b.width])
	}
	copy(x[f.first:f.first+f.pivots], local)
	updated := local[f.padded():][:len(f.rows)]
	for k, row := range f.rows {
		x[row] = updated[k]
	}
}

// panelsPerSweep limits the streams of memory that a transposed product reads at once.
const panelsPerSweep = 8

func (s *Solver) backwardFront(f *front, x []float64) {
	local := s.gather(f, x)
	var b block
	for index := f.blocks() - 1; index >= 0; index-- {
		b.load(f, index, s.factor.storage)
		part := local[tile*b.first:]
		for end := b.panels; end > 0; end -= panelsPerSweep {
			first := max(end-panelsPerSweep, 0)
			for j := range b.tiles {
				kernel.SubtractTransposedTimes((*lanes)(part[tile*j:]), b.below.From(first, tile*j), end-first, part[tile*(b.tiles+first):])
			}
		}
		clear(part[b.width : tile*b.tiles])
		for j := b.tiles - 1; j >= 0; j-- {
			if j+1 < b.tiles {
				kernel.SubtractTransposedTimes((*lanes)(part[tile*j:]), b.diagonal.From(j+1, tile*j), b.tiles-j-1, part[tile*(j+1):])
			}
			kernel.SolveVectorBackward((*lanes)(part[tile*j:]), b.diagonal.Diagonal(j))
		}
	}
	copy(x[f.first:f.first+f.pivots], local)
}
