package cholesky

import "github.com/latentgo/latent/internal/fault"

// maxEntries keeps both triangles, and the ordering's room to work, within 32-bit indices.
const maxEntries = 1 << 28

// Pattern gives the places of the entries in the lower triangle of a symmetric matrix, by columns.
// The rows of column j are Row[ColumnStart[j]:ColumnStart[j+1]]. They ascend, and the first is j.
type Pattern struct {
	ColumnStart []int
	Row         []int32
}

func (p Pattern) size() int { return len(p.ColumnStart) - 1 }

func (p Pattern) column(j int) []int32 { return p.Row[p.ColumnStart[j]:p.ColumnStart[j+1]] }

func (p Pattern) check() error {
	n := p.size()
	if n < 0 || p.ColumnStart[0] != 0 || p.ColumnStart[n] != len(p.Row) {
		return refuse(ErrPattern, "ColumnStart must run from 0 to the length of Row, %d", len(p.Row))
	}
	if len(p.Row) > maxEntries {
		return &fault.LimitError{What: "entries in a sparse matrix's lower triangle", Need: float64(len(p.Row)), Limit: maxEntries}
	}
	for j := range n {
		from, to := p.ColumnStart[j], p.ColumnStart[j+1]
		if to < from || to > len(p.Row) {
			return refuse(ErrPattern, "ColumnStart does not ascend at column %d", j)
		}
		if to == from || int(p.Row[from]) != j {
			return refuse(ErrPattern, "column %d must start with its diagonal entry", j)
		}
		for k := from + 1; k < to; k++ {
			if p.Row[k] <= p.Row[k-1] || int(p.Row[k]) >= n {
				return refuse(ErrPattern, "column %d has row %d after row %d; rows must ascend and stay below %d", j, p.Row[k], p.Row[k-1], n)
			}
		}
	}
	return nil
}
