package predict

import (
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/likelihood"
)

// Scale says what is predicted for a row.
type Scale int

const (
	Response      Scale = iota // the mean of the response
	Link                       // the linear predictor
	Observation                // a new response
	LogLikelihood              // the log density of the row's own response; only for draws
)

// Part is one block's share of the rows' predictors: Design·x + Beyond.Design·w, times the row's multiplier.
type Part struct {
	FirstNode int
	// The block has that many Hypers of its own from FirstHyper on, and then its multipliers.
	FirstHyper, Hypers int
	Design             *sparse.CSR
	Beyond             *gmrf.Beyond // may be nil
	Multiplied         [][]int      // the ascending rows of each multiplier
}

// Query is a set of rows put to a Field. It is never changed, so it is safe for concurrent use.
type Query struct {
	Field  *Field
	Rows   int
	Parts  []Part    // in the order of their nodes
	Offset []float64 // nil for none
	// Likelihood has the same rows. Its hyperparameters are the last. It may be nil on the scale Link.
	Likelihood *likelihood.Likelihood
	Scale      Scale

	Draws   int // zero for the default
	Seed    uint64
	Threads int
}

// DefaultDraws is the number of draws from a mixture, unless another is asked for.
const DefaultDraws = 4000

// Count returns the number of draws.
func (q *Query) Count() int {
	switch {
	case q.Draws > 0:
		return q.Draws
	case q.Field.Draws != nil:
		return q.Field.Draws.Len()
	}
	return DefaultDraws
}

func (q *Query) ofLikelihood(working []float64) []float64 {
	return working[len(working)-len(q.Likelihood.Hypers):]
}

// undefined is the error of a row whose value is NaN.
func (q *Query) undefined(row int) error {
	if q.Scale == Observation {
		return fault.Input("row %d has no new observation: the family %s needs its trials, its known deviation or a Rand function", row+1, q.Likelihood.Name)
	}
	return fault.Input("row %d has no prediction on this scale: its linear predictor is out of range, or the family has no Mean function", row+1)
}

// span is the rows from first to before last.
type span struct{ first, last int }

func (s span) len() int { return s.last - s.first }

// of returns a view of the span's rows of a matrix.
func (s span) of(m *sparse.CSR) *sparse.CSR {
	raw := m.RawMatrix()
	if s.len() == raw.I {
		return m
	}
	start := slices.Clone(raw.Indptr[s.first : s.last+1])
	lo, hi := start[0], start[s.len()]
	for i := range start {
		start[i] -= lo
	}
	return sparse.NewCSR(s.len(), raw.J, start, raw.Ind[lo:hi], raw.Data[lo:hi])
}

// scales returns the multiplier of each of the rows, or nil if the part has none.
func (p *Part) scales(rows span, working []float64) []float64 {
	if len(p.Multiplied) == 0 {
		return nil
	}
	scales := slices.Repeat([]float64{1}, rows.len())
	for k, own := range p.Multiplied {
		at, _ := slices.BinarySearch(own, rows.first)
		for ; at < len(own) && own[at] < rows.last; at++ {
			scales[own[at]-rows.first] = working[p.FirstHyper+p.Hypers+k]
		}
	}
	return scales
}

// reaches reports whether one of the rows lies beyond the fitted nodes.
func (p *Part) reaches(rows span) bool {
	if p.Beyond == nil {
		return false
	}
	start := p.Beyond.Design.RawMatrix().Indptr
	return start[rows.last] > start[rows.first]
}

// Unseen reports whether a row lies beyond the fitted nodes.
func (p *Part) Unseen(row int) bool { return p.reaches(span{row, row + 1}) }

// nodesSeen lists the fitted nodes on which some rows may depend.
func (q *Query) nodesSeen(rows span) (nodes []int) {
	seen := make([]bool, q.Field.Nodes)
	for k := range q.Parts {
		p := &q.Parts[k]
		raw := p.Design.RawMatrix()
		own := raw.Ind[raw.Indptr[rows.first]:raw.Indptr[rows.last]]
		if p.reaches(rows) {
			own = csr.Count(raw.J)
		}
		for _, node := range own {
			seen[p.FirstNode+node] = true
		}
	}
	for node := range seen {
		if seen[node] {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// join sets the parts' designs side by side, on all nodes.
func (q *Query) join(designs []*sparse.CSR, rows int) *sparse.CSR {
	size := 0
	for _, design := range designs {
		size += design.NNZ()
	}
	start, nodes, weights := make([]int, rows+1), make([]int, size), make([]float64, size)
	e := 0
	for i := range rows {
		for k, design := range designs {
			own, values := csr.Row(design, i)
			for l, node := range own {
				nodes[e], weights[e] = q.Parts[k].FirstNode+node, values[l]
				e++
			}
		}
		start[i+1] = e
	}
	return sparse.NewCSR(rows, q.Field.Nodes, start, nodes, weights)
}
