package predict

import (
	"context"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/internal/wire"
)

// Append appends the field in the form that docs/format.md gives.
func (f *Field) Append(dst []byte) []byte {
	weights := make([]float64, len(f.Components))
	for k, c := range f.Components {
		weights[k] = c.Weight
	}
	dst = wire.Append(dst, weights)
	if d := f.Draws; d != nil {
		return wire.Append(wire.Append(wire.Append(dst, d.Center), d.Deviations), d.Working)
	}
	dst = wire.AppendInts(dst, []int{f.Dense})
	dst = wire.Append(wire.AppendInts(dst, f.Shape.Pattern.ColumnStart), f.Shape.Pattern.Row)
	bends := csr.Empty(0, f.Nodes).RawMatrix()
	if f.Bends != nil {
		bends = f.Bends.RawMatrix()
	}
	dst = wire.Append(wire.AppendInts(wire.AppendInts(dst, bends.Indptr), bends.Ind), bends.Data)
	for _, c := range f.Components {
		for _, values := range [][]float64{c.Working, c.Mean, c.Precision, c.Second, c.Third} {
			dst = wire.Append(dst, values)
		}
	}
	return dst
}

// Layout is what a Field must fit: the blocks of a model, without their rows.
type Layout struct {
	Blocks        []system.Block
	NodeStart     []int
	Nodes, Hypers int
}

// Read reads and checks what Append wrote. It refuses a field whose factor would take more than limit bytes.
func Read(ctx context.Context, r *wire.Reader, l Layout, limit int64) (*Field, error) {
	const mostComponents = 1024
	f := &Field{Nodes: l.Nodes}
	weights := wire.Read[float64](r, -1, "weights")
	if r.Require(l.Nodes > 0 && len(weights) <= mostComponents, "sizes"); r.Err != nil {
		return nil, r.Err
	}
	if len(weights) == 0 {
		f.Draws = &Draws{Center: wire.Read[float64](r, l.Nodes, "centre"), Deviations: wire.Read[float32](r, -1, "draws")}
		count := len(f.Draws.Deviations) / l.Nodes
		r.Require(count > 0 && len(f.Draws.Deviations) == count*l.Nodes, "draws")
		f.Draws.Working = wire.Read[float64](r, count*l.Hypers, "hyperparameters")
		return f, r.Err
	}
	dense := wire.ReadInts(r, 1, "pattern")
	pattern := cholesky.Pattern{ColumnStart: wire.ReadInts(r, l.Nodes+1, "pattern"), Row: wire.Read[int32](r, -1, "pattern")}
	f.Bends = readBends(r, l.Nodes)
	total := 0.0
	for _, weight := range weights {
		total += weight
		r.Require(weight >= 0, "weights")
		f.Components = append(f.Components, &Component{Weight: weight, Working: wire.Read[float64](r, l.Hypers, "hyperparameters"),
			Mean: wire.Read[float64](r, l.Nodes, "means"), Precision: wire.Read[float64](r, len(pattern.Row), "precisions"),
			Second: wire.Read[float64](r, csr.Rows(f.Bends), "corrections"), Third: wire.Read[float64](r, csr.Rows(f.Bends), "corrections")})
	}
	if r.Require(math.Abs(total-1) < 1e-6, "weights"); r.Err != nil {
		return nil, r.Err
	}
	f.Dense = dense[0]
	return f, f.analyze(ctx, pattern, l, limit)
}

func readBends(r *wire.Reader, nodes int) *sparse.CSR {
	start, index := wire.ReadInts(r, -1, "bends"), wire.ReadInts(r, -1, "bends")
	values := wire.Read[float64](r, len(index), "bends")
	r.Require(len(start) > 0 && start[0] == 0 && start[len(start)-1] == len(index) && slices.IsSorted(start), "bends")
	for j := 1; j < len(start) && r.Err == nil; j++ {
		previous := -1
		for _, node := range index[start[j-1]:start[j]] {
			r.Require(node > previous && node < nodes, "bends")
			previous = node
		}
	}
	if r.Err != nil || len(start) == 1 {
		return nil
	}
	return sparse.NewCSR(len(start)-1, nodes, start, index, values)
}

func (f *Field) analyze(ctx context.Context, pattern cholesky.Pattern, l Layout, limit int64) (err error) {
	updates := int64(0)
	for _, block := range l.Blocks {
		updates += int64(csr.Rows(block.Constraints) + len(block.Pins))
	}
	vectors := 8 * updates * (int64(f.Nodes) + updates)
	if err := system.CheckMemory(vectors, limit); err != nil {
		return err
	}
	if f.Shape, err = system.NewShape(ctx, pattern, l.Blocks, l.NodeStart, 1); err != nil {
		return err
	}
	if err := system.CheckMemory(f.Shape.Symbolic.Bytes()+vectors, limit); err != nil {
		return err
	}
	if f.Dense < 0 || f.Dense > f.Nodes {
		return wire.Malformed("pattern")
	}
	for j := range f.Nodes {
		column, first := pattern.Row[pattern.ColumnStart[j]:pattern.ColumnStart[j+1]], max(j, f.Nodes-f.Dense)
		if tail := f.Nodes - first; tail > 0 && (len(column) < tail || int(column[len(column)-tail]) != first) {
			return wire.Malformed("pattern")
		}
	}
	places := f.Shape.NewPlaces(f.Dense)
	for j := range csr.Rows(f.Bends) {
		nodes, _ := csr.Row(f.Bends, j)
		for k := 0; k < len(nodes) && nodes[k] < f.Nodes-f.Dense; k++ {
			for _, other := range nodes[:k] {
				if places.Of(nodes[k], other); places.Missing() > 0 {
					return wire.Malformed("bends")
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
