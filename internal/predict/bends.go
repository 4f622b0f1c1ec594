package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
)

// pick is a row of the data that stands for weight times itself.
type pick struct {
	row    int
	weight float64
}

// pickBends returns the rows whose cumulants stand for those of all, in a number that follows the nodes. Each row belongs to
// the rarest of its nodes, and each node keeps a few of its rows, drawn in proportion to what they add to their own shape.
func pickBends(ctx context.Context, a laplace.Approximation, nodes int, second, third []float64) (picks []pick) {
	const shared, each = 400, 4
	d, uses := a.Design, make([]int, nodes)
	for i := range d.Rows {
		d.Entries(i, func(node int, _ float64) { uses[node]++ })
	}
	owned, sizes, owners := make([][]int, nodes), make([]float64, d.Rows), 0
	for i, v := range a.Variance {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil
		}
		owner := -1
		d.Entries(i, func(node int, _ float64) {
			if owner < 0 || uses[node] < uses[owner] {
				owner = node
			}
		})
		if sizes[i] = v * (math.Abs(third[i])*math.Sqrt(v) + math.Abs(second[i])); sizes[i] > 0 && owner >= 0 {
			if owned[owner] = append(owned[owner], i); len(owned[owner]) == 1 {
				owners++
			}
		}
	}
	count := max(each, shared/max(owners, 1))
	if d.Rows <= shared {
		count = shared
	}
	for _, rows := range owned {
		if len(rows) <= count {
			for _, i := range rows {
				picks = append(picks, pick{i, 1})
			}
			continue
		}
		if ctx.Err() != nil {
			return nil
		}
		slices.SortFunc(rows, func(i, j int) int { return cmp.Or(cmp.Compare(third[i], third[j]), i-j) })
		picks = appendSample(picks, rows, sizes, count)
	}
	return picks
}

// appendSample takes count rows systematically, in proportion to their sizes.
func appendSample(picks []pick, rows []int, sizes []float64, count int) []pick {
	own, total, first := make([]float64, len(rows)), 0.0, len(picks)
	for k, i := range rows {
		own[k] = sizes[i]
		total += sizes[i]
	}
	for _, k := range apportion(own, count, 0.5) {
		if len(picks) == first || picks[len(picks)-1].row != rows[k] {
			picks = append(picks, pick{row: rows[k]})
		}
		picks[len(picks)-1].weight += total / float64(count) / own[k]
	}
	return picks
}

func bendRows(d *system.Design, nodes int, picks []pick) *sparse.CSR {
	if len(picks) == 0 {
		return nil
	}
	b := csr.NewBuilder(len(picks), nodes, 0)
	for _, p := range picks {
		d.Entries(p.row, b.Add)
		b.EndRow()
	}
	return b.Matrix()
}

// dropSlightBends makes the components Gaussian if that moves no probability by more than about 0.002.
func (f *Field) dropSlightBends(ctx context.Context) error {
	s, err := f.centralShaper(ctx)
	if s == nil {
		return err
	}
	room := s.newRoom()
	for j, variance := range s.variances {
		nodes, weights := csr.Row(f.Bends, j)
		if gain, skewness := s.shape(nodes, weights, variance, room); math.Abs(gain)+math.Abs(skewness) > 0.03 {
			return nil
		}
	}
	f.Bends = nil
	for _, c := range f.Components {
		c.Second, c.Third = nil, nil
	}
	return nil
}
