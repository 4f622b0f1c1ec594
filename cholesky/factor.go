package cholesky

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/ordering"
)

// Options tune the analysis. The zero value is a good default.
type Options struct {
	Threads int // the most goroutines that work at once; 0 means GOMAXPROCS
}

// Symbolic is the analysis of a pattern. It is immutable, and any number of factors may share it.
type Symbolic struct {
	pattern    Pattern
	order      []int32
	start      []int
	row        []int32 // each column is led by its diagonal
	place      []int
	operations float64
}

// AnalyzePattern orders and analyses a pattern.
func AnalyzePattern(ctx context.Context, p Pattern, o Options) (*Symbolic, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	n := p.size()
	g := ordering.FromLower(p.ColumnStart, p.Row)
	s := &Symbolic{pattern: Pattern{slices.Clone(p.ColumnStart), slices.Clone(p.Row)}, order: ordering.ByDegree(g), start: make([]int, n+1)}
	rank := make([]int32, n)
	for j, v := range s.order {
		rank[v] = int32(j)
	}
	inherited := make([][]int32, n)
	for j, v := range s.order {
		rows := append(inherited[j], int32(j))
		for _, u := range g.Neighbours(v) {
			if int(rank[u]) > j {
				rows = append(rows, rank[u])
			}
		}
		slices.Sort(rows)
		rows = slices.Compact(rows)
		if len(rows) > 1 {
			inherited[rows[1]] = append(inherited[rows[1]], rows[1:]...)
		}
		s.row = append(s.row, rows...)
		s.start[j+1], inherited[j] = len(s.row), nil
		s.operations += float64(len(rows) * len(rows))
	}
	for j := range n {
		for _, i := range p.column(j) {
			c := min(rank[i], rank[j])
			at, _ := slices.BinarySearch(s.row[s.start[c]:s.start[c+1]], max(rank[i], rank[j]))
			s.place = append(s.place, s.start[c]+at)
		}
	}
	return s, ctx.Err()
}

// Size returns the number of rows.
func (s *Symbolic) Size() int { return len(s.order) }

// Nonzeros returns the number of entries of L.
func (s *Symbolic) Nonzeros() int64 { return int64(len(s.row)) }

// Operations returns the floating-point operations of one factorisation.
func (s *Symbolic) Operations() float64 { return s.operations }

// Bytes returns the memory of one Factor with its selected inverse.
func (s *Symbolic) Bytes() int64 { return 16 * int64(len(s.row)+len(s.order)) }

// Factor holds PAPᵀ = LLᵀ. It serves one goroutine at a time.
type Factor struct {
	symbolic                     *Symbolic
	threads                      int
	valid                        bool
	triangles                    triangles
	lower, inverse, pivots, work []float64
}

// NewFactor returns an empty factor.
func (s *Symbolic) NewFactor() *Factor {
	return &Factor{symbolic: s, lower: make([]float64, len(s.row)), pivots: make([]float64, s.Size()), work: make([]float64, s.Size())}
}

// SetThreads limits the goroutines that work at once; 0 means GOMAXPROCS.
func (f *Factor) SetThreads(n int) { f.threads = n }

// FactorizeValues factorises the matrix with these values, in the Pattern's order.
func (f *Factor) FactorizeValues(ctx context.Context, values []float64) error {
	s, l := f.symbolic, f.lower
	f.valid = false
	if len(values) != len(s.place) {
		return refuse(ErrPattern, "%d values for %d entries", len(values), len(s.place))
	}
	clear(l)
	for k, v := range values {
		if v-v != 0 {
			return refuse(ErrNotFinite, "entry %d is %v", k, v)
		}
		l[s.place[k]] = v
	}
	for j := range s.order {
		d := l[s.start[j]]
		if !(d > 1e-300) {
			return refuse(ErrNotPositiveDefinite, "at row %d", s.order[j])
		}
		f.pivots[j] = d
		for a := s.start[j] + 1; a < s.start[j+1]; a++ {
			scaled, at := l[a]/d, s.start[s.row[a]]
			for b := a; b < s.start[j+1]; b++ {
				for s.row[at] != s.row[b] {
					at++
				}
				l[at] -= scaled * l[b]
			}
			l[a] = scaled
		}
	}
	f.valid = true
	return ctx.Err()
}

// LogDet returns log|A|.
func (f *Factor) LogDet() float64 { return logProduct(f.pivots) }

// Solve replaces x with A⁻¹x.
func (f *Factor) Solve(x []float64) {
	f.ColorTransposed(x)
	f.Color(x)
}

// SolveMany solves for count right-hand sides, stored one after another.
func (f *Factor) SolveMany(x []float64, count int) {
	for k := range count {
		f.Solve(x[k*len(f.work):][:len(f.work)])
	}
}

// Color replaces z with PᵀL⁻ᵀz, which turns white noise into a draw from N(0, A⁻¹).
func (f *Factor) Color(z []float64) {
	s, w := f.symbolic, f.work
	for j := len(w) - 1; j >= 0; j-- {
		sum := z[j] / math.Sqrt(f.pivots[j])
		for a := s.start[j] + 1; a < s.start[j+1]; a++ {
			sum -= f.lower[a] * w[s.row[a]]
		}
		w[j] = sum
	}
	for j, v := range s.order {
		z[v] = w[j]
	}
}

// ColorTransposed replaces x with L⁻¹Px.
func (f *Factor) ColorTransposed(x []float64) {
	s, w := f.symbolic, f.work
	for j, v := range s.order {
		w[j] = x[v]
	}
	for j := range w {
		for a := s.start[j] + 1; a < s.start[j+1]; a++ {
			w[s.row[a]] -= f.lower[a] * w[j]
		}
		x[j] = w[j] / math.Sqrt(f.pivots[j])
	}
}

// SelectedInverse writes the entries of A⁻¹ on the Pattern to dst, in the Pattern's order.
func (f *Factor) SelectedInverse(ctx context.Context, dst []float64) error {
	if !f.valid {
		return refuse(ErrNotFactorized, "call Factorize first")
	}
	if f.inverse == nil {
		f.inverse = make([]float64, len(f.lower))
	}
	s, l, z := f.symbolic, f.lower, f.inverse
	clear(z)
	for j := len(s.order) - 1; j >= 0; j-- {
		diagonal := 1 / f.pivots[j]
		for a := s.start[j] + 1; a < s.start[j+1]; a++ {
			at := s.start[s.row[a]]
			z[a] -= z[at] * l[a]
			for b := a + 1; b < s.start[j+1]; b++ {
				for s.row[at] != s.row[b] {
					at++
				}
				z[a] -= z[at] * l[b]
				z[b] -= z[at] * l[a]
			}
			diagonal -= z[a] * l[a]
		}
		z[s.start[j]] = diagonal
	}
	for k, at := range s.place {
		dst[k] = z[at]
	}
	return ctx.Err()
}
