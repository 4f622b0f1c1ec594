package likelihood

import (
	"slices"

	"github.com/latentgo/latent/internal/special"
)

type jet special.Jet

// slice returns the part of the batch from lo to hi.
func (b Batch) slice(lo, hi int) Batch {
	cut := func(s []float64) []float64 {
		if s == nil {
			return nil
		}
		return s[lo:hi]
	}
	return Batch{cut(b.LogProb), cut(b.D1), cut(b.D2), cut(b.D3)}
}

// like returns a batch in the given space that has the same slices as b.
func (b *Batch) like(space *[4]scratch) Batch {
	cut := func(s []float64, k int) []float64 {
		if s == nil {
			return nil
		}
		return space[k][:len(s)]
	}
	return Batch{cut(b.LogProb, 0), cut(b.D1, 1), cut(b.D2, 2), cut(b.D3, 3)}
}

func (b *Batch) at(i int) (j jet) {
	j.Value = b.LogProb[i]
	if b.D1 != nil {
		j.D1 = b.D1[i]
	}
	if b.D2 != nil {
		j.D2 = b.D2[i]
	}
	if b.D3 != nil {
		j.D3 = b.D3[i]
	}
	return j
}

func (b *Batch) put(i int, j jet) {
	b.LogProb[i] = j.Value
	if b.D1 != nil {
		b.D1[i] = j.D1
	}
	if b.D2 != nil {
		b.D2[i] = j.D2
	}
	if b.D3 != nil {
		b.D3[i] = j.D3
	}
}

// zero clears the given rows in a batch of n rows from first on.
func (b *Batch) zero(rows []int, first, n int) {
	for _, row := range within(rows, first, n) {
		b.put(row-first, jet{})
	}
}

// within returns those of the sorted rows that are among the n from first on.
func within(rows []int, first, n int) []int {
	if len(rows) == 0 {
		return nil
	}
	lo, _ := slices.BinarySearch(rows, first)
	hi, _ := slices.BinarySearch(rows, first+n)
	return rows[lo:hi]
}

func fill(s []float64, value float64) {
	for i := range s {
		s[i] = value
	}
}

// linearBeyond is the |η| past which a log density that tends to a line is continued as one,
// because a mean or a chance would underflow.
const linearBeyond = 300

// extend moves a jet that was taken at Clamp(eta, linearBeyond) on to eta.
func extend(j jet, eta float64) jet {
	j.Value += j.D1 * (eta - special.Clamp(eta, linearBeyond))
	return j
}

// compose returns the jet of f(g), where f's is taken at the value of g.
func compose(f, g jet) jet {
	if f.D1 == 0 { // g may have overflowed
		return jet{Value: f.Value}
	}
	return jet{f.Value, f.D1 * g.D1, f.D2*g.D1*g.D1 + f.D1*g.D2, f.D3*g.D1*g.D1*g.D1 + 3*f.D2*g.D1*g.D2 + f.D1*g.D3}
}

// times returns the product of two functions up to the second derivative.
func times(f, g jet) jet {
	return jet{f.Value * g.Value, f.D1*g.Value + f.Value*g.D1, f.D2*g.Value + 2*f.D1*g.D1 + f.Value*g.D2, 0}
}

// plus returns f + weight·g. A zero weight hides an infinite g.
func plus(f jet, weight float64, g jet) jet {
	if weight == 0 {
		return f
	}
	return jet{f.Value + weight*g.Value, f.D1 + weight*g.D1, f.D2 + weight*g.D2, f.D3 + weight*g.D3}
}
