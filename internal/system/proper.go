package system

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/fault"
)

// checkProper refuses a model in which some direction has a flat prior and leaves every observed row unchanged.
// With F the flat directions, it looks for a null vector of (AF)ᵀ(AF) by inverse iteration.
func (s *System) checkProper(ctx context.Context) error {
	if !s.HasFlat {
		return nil
	}
	flat := s.flatDirections()
	seen, count := s.seenByData(flat), flat.Rows
	identity := cholesky.Pattern{ColumnStart: make([]int, count+1), Row: make([]int32, count)}
	for j := range count {
		identity.ColumnStart[j+1], identity.Row[j] = j+1, int32(j)
	}
	pattern, err := unite(ctx, identity, make([]int32, count), []*Design{seen})
	if err != nil {
		return err
	}
	norms := make([]float64, count)
	for e, j := range seen.Node {
		norms[j] = math.Hypot(norms[j], seen.Value[e])
	}
	for e, j := range seen.Node {
		seen.Value[e] /= norms[j]
	}
	const ridge = 1e-12 // above the rounding of a Gram matrix with a unit diagonal
	seen.planGram()
	gram := seen.NewMatrix()
	seen.AddGram(nil, make([]Room, 1), slices.Repeat([]float64{1}, seen.Rows), gram)
	for _, diagonal := range pattern.ColumnStart[:count] {
		gram[diagonal] += ridge
	}
	symbolic, err := cholesky.AnalyzePattern(ctx, pattern, cholesky.Options{Threads: 1})
	if err != nil {
		return err
	}
	factor := symbolic.NewFactor()
	null, growth := make([]float64, count), math.Inf(1)
	if factor.FactorizeValues(ctx, gram) == nil {
		rng := rand.New(rand.NewPCG(1, 1))
		for j := range null {
			null[j] = rng.NormFloat64()
		}
		for range 3 {
			factor.Solve(null)
			growth = floats.Norm(null, 2)
			floats.Scale(1/growth, null)
		}
	}
	if growth < 0.1/ridge || ctx.Err() != nil {
		return ctx.Err()
	}
	largest, direction := floats.Norm(null, math.Inf(1)), make([]float64, s.Nodes)
	sizes := make([]float64, s.Nodes)
	for j, share := range null {
		if math.Abs(share) < largest/1000 {
			continue
		}
		for e := flat.Start[j]; e < flat.Start[j+1]; e++ {
			part := flat.Value[e] * share / cmp.Or(norms[j], 1)
			direction[flat.Node[e]] += part
			sizes[flat.Node[e]] += math.Abs(part)
		}
	}
	for j, size := range sizes {
		if math.Abs(direction[j]) < size/1000 { // the parts cancel
			direction[j] = 0
		}
	}
	return s.Improper(direction)
}

// Improper returns the error for a posterior that does not fall off in a direction of the nodes.
// It names the terms with a flat prior that have a part in the direction.
func (s *System) Improper(direction []float64) error {
	var names []string
	for b := range s.Blocks {
		block := &s.Blocks[b]
		if rowCount(block.Flat) == 0 {
			continue
		}
		own := direction[s.NodeStart[b]:][:block.Size()]
		if !block.Coefficients {
			if slices.ContainsFunc(own, func(x float64) bool { return x != 0 }) {
				names = append(names, "term "+strconv.Quote(block.Name))
			}
			continue
		}
		for _, j := range slices.Compact(slices.Sorted(slices.Values(block.Flat.RawMatrix().Ind))) {
			if own[j] != 0 && len(names) < 10 {
				names = append(names, "coefficient "+strconv.Quote(block.Label(j)))
			}
		}
	}
	return fault.Input("the posterior is improper: the prior is flat in a direction of %s that the data do not determine; "+
		"give a proper prior, or drop what is redundant", strings.Join(names, ", "))
}

// flatDirections stacks the blocks' flat directions as rows.
func (s *System) flatDirections() *Design {
	flat := &Design{nodes: s.Nodes, Start: []int32{0}}
	for b := range s.Blocks {
		if rowCount(s.Blocks[b].Flat) == 0 {
			continue
		}
		own := sparseDesign(s.Blocks[b].Flat, s.NodeStart[b], s.Nodes)
		for _, end := range own.Start[1:] {
			flat.Start = append(flat.Start, int32(len(flat.Node))+end)
		}
		flat.Rows += own.Rows
		flat.Node, flat.Value = append(flat.Node, own.Node...), append(flat.Value, own.Value...)
	}
	return flat
}

// seenByData returns AFᵀ on the observed rows, without the sums that cancel.
func (s *System) seenByData(flat *Design) *Design {
	d, directions := s.Design, flat.transpose()
	seen := &Design{nodes: flat.Rows, Start: []int32{0}}
	sums, sizes := make([]float64, flat.Rows), make([]float64, flat.Rows)
	var touched []int32
	add := func(node int, value float64) {
		for _, e := range directions.of(node) {
			if product := value * flat.Value[e.place]; product != 0 {
				if sizes[e.row] == 0 {
					touched = append(touched, e.row)
				}
				sums[e.row] += product
				sizes[e.row] += math.Abs(product)
			}
		}
	}
	for i, observed := range s.Likelihood.Observed {
		if !observed {
			continue
		}
		for e := d.Start[i]; e < d.Start[i+1]; e++ {
			add(int(d.Node[e]), d.Value[e])
		}
		for k := range d.Width {
			add(s.Nodes-d.Width+k, d.Column(k)[i])
		}
		slices.Sort(touched)
		for _, j := range touched {
			if math.Abs(sums[j]) > 1e-10*sizes[j] {
				seen.Node, seen.Value = append(seen.Node, j), append(seen.Value, sums[j])
			}
			sums[j], sizes[j] = 0, 0
		}
		touched = touched[:0]
		seen.Start = append(seen.Start, int32(len(seen.Node)))
		seen.Rows++
	}
	return seen
}
