package system

import (
	"math"

	"github.com/latentgo/latent/internal/fault"
)

// checkSize refuses a model whose patterns alone would not fit, before they are allocated.
func (s *System) checkSize(limit int64) error {
	var pairs, entries float64
	dense := s.denseBlock()
	for i := range s.Rows() {
		width := 0.0
		for b := range s.Blocks {
			if start := s.Blocks[b].Design.RawMatrix().Indptr; b != dense {
				width += float64(start[i+1] - start[i])
			}
		}
		pairs += width * (width + 1) / 2
	}
	for b := range s.Blocks {
		entries += float64(len(s.Blocks[b].Pattern.Row))
	}
	if dense >= 0 {
		entries += float64(s.Blocks[dense].Size()) * float64(s.Nodes)
	}
	if pairs+entries > math.MaxInt32 {
		return &fault.LimitError{What: "products of latent values", Need: pairs + entries, Limit: math.MaxInt32,
			Mend: "use fewer rows, terms or coefficients"}
	}
	return CheckMemory(int64(4*pairs+36*entries)+int64(s.Rows())*bytesPerRow+int64(s.Nodes)*bytesPerNode, limit)
}

// The vectors of one evaluator.
const (
	bytesPerRow  = 14 * 8
	bytesPerNode = 12 * 8
)

// Bytes estimates the memory of the system with that many evaluators at work, each on one thread. Results may depend on it.
func (s *System) Bytes(evaluators int) int64 {
	entries, d := int64(len(s.Shape.Pattern.Row)), s.Design
	design := 12*int64(len(d.Node)) + 8*int64(len(d.dense))
	if d.sorted != nil {
		design = 2*design + 12*int64(d.Rows)
	}
	standIns := len(d.arranged().plan.standsIn)
	shared := 4*(entries+int64(standIns)) + 8*int64(len(d.arranged().pair)) + design + 4*int64(len(d.Node)) + 8*int64(len(s.prior.place))
	each := s.Shape.Symbolic.BytesOn(1) + 24*entries + 16*int64(len(s.prior.place)+standIns) + 8*int64(len(d.Node)) +
		int64(s.Rows())*bytesPerRow + int64(s.Nodes)*(bytesPerNode+8*int64(len(s.Shape.updates)))
	return shared + int64(evaluators)*each
}

// ThreadedBytes is Bytes for evaluators that may each use all threads. No result may depend on it.
func (s *System) ThreadedBytes(evaluators int) int64 {
	return s.Bytes(evaluators) + int64(evaluators)*(s.Shape.Symbolic.Bytes()-s.Shape.Symbolic.BytesOn(1))
}

// CheckMemory refuses a need of more bytes than the limit, unless that is zero.
func CheckMemory(need, limit int64) error {
	return fault.CheckMemory(float64(need), limit, "make the model smaller")
}
