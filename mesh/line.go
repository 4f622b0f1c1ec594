package mesh

import (
	"cmp"
	"math"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// Line is a mesh in one dimension. It is immutable, and safe for concurrent use.
type Line struct{ nodes []float64 }

// NewLine returns the mesh with the given nodes, which it copies. There must be two or more, in increasing order.
func NewLine(nodes []float64) (*Line, error) {
	if len(nodes) > MaxNodes {
		return nil, tooManyNodes(float64(len(nodes)), MaxNodes, "use a coarser mesh")
	}
	if len(nodes) < 2 {
		return nil, fault.Input("mesh: a line needs two nodes or more, and has %d", len(nodes))
	}
	if err := checkValues("node", nodes); err != nil {
		return nil, err
	}
	for i := 1; i < len(nodes); i++ {
		if nodes[i] <= nodes[i-1] {
			return nil, fault.Input("mesh: the node in row %d is %g, after %g: the nodes of a line must increase", i+1, nodes[i], nodes[i-1])
		}
	}
	return &Line{slices.Clone(nodes)}, nil
}

// LineOptions shape a mesh in one dimension. The defaults follow the extent of the values and Cover.
type LineOptions struct {
	Cover     []float64 // further values that the fine part must hold, such as those at which to predict
	MaxEdge   float64   // the longest interval among the values; by default a 250th of the extent
	Extension float64   // how far the mesh goes on, in growing intervals, at each end; by default the extent
}

// BuildLine returns a mesh of equal intervals across the values, with an extension at each end.
func BuildLine(values []float64, options LineOptions) (*Line, error) {
	if err := cmp.Or(checkValues("point", values), checkValues("point to cover", options.Cover),
		Options{MaxEdge: options.MaxEdge, Extension: options.Extension}.check()); err != nil {
		return nil, err
	}
	all := slices.Concat(values, options.Cover)
	if len(all) == 0 || slices.Min(all) == slices.Max(all) {
		return nil, fault.Input("mesh: a mesh needs points at two places or more")
	}
	low, high := slices.Min(all), slices.Max(all)
	extent := high - low
	intervals := max(1, math.Ceil(extent/cmp.Or(options.MaxEdge, extent/250)-1e-6))
	if intervals > MaxNodes {
		return nil, tooManyNodes(intervals, MaxNodes, "allow longer edges, and check that they are in the unit of the values")
	}
	nodes := make([]float64, int(intervals)+1)
	floats.Span(nodes, low, high)
	nodes[len(nodes)-1] = high
	for step, reach := extent/intervals, 0.0; reach < cmp.Or(options.Extension, extent); step *= 1.15 {
		reach += step
		nodes = append(nodes, low-reach, high+reach)
	}
	slices.Sort(nodes)
	return NewLine(slices.Compact(nodes))
}

func checkValues(what string, values []float64) error {
	for i, x := range values {
		if !(math.Abs(x) <= MaxCoordinate) {
			return fault.Input("mesh: the %s in row %d is at %g: coordinates must be numbers within ±%g", what, i+1, x, MaxCoordinate)
		}
	}
	return nil
}

// Len returns the number of nodes.
func (l *Line) Len() int { return len(l.nodes) }

// Nodes returns a copy of the nodes.
func (l *Line) Nodes() []float64 { return slices.Clone(l.nodes) }

// Bounds returns the first and the last node.
func (l *Line) Bounds() (low, high float64) { return l.nodes[0], l.nodes[len(l.nodes)-1] }

// Mass returns the diagonal of the lumped mass matrix: half the length of the intervals at each node.
func (l *Line) Mass() []float64 {
	n := len(l.nodes)
	mass := make([]float64, n)
	for i := range mass {
		mass[i] = (l.nodes[min(i+1, n-1)] - l.nodes[max(i-1, 0)]) / 2
	}
	return mass
}

// Stiffness returns the tridiagonal matrix Gᵢⱼ = ∫ψᵢ'ψⱼ', with both triangles stored and sorted indices.
func (l *Line) Stiffness() *sparse.CSC {
	n := len(l.nodes)
	columns, rows, values := make([]int, 1, n+1), make([]int, 0, 3*n), make([]float64, 0, 3*n)
	for i := range n {
		var left float64
		if i > 0 {
			left = 1 / (l.nodes[i] - l.nodes[i-1])
			rows, values = append(rows, i-1), append(values, -left)
		}
		if i < n-1 {
			right := 1 / (l.nodes[i+1] - l.nodes[i])
			rows, values = append(rows, i, i+1), append(values, left+right, -right)
		} else {
			rows, values = append(rows, i), append(values, left)
		}
		columns = append(columns, len(rows))
	}
	return sparse.NewCSC(n, n, columns, rows, values)
}

// Locate returns the ends of the interval that holds x, with their weights, or false if x is outside the mesh.
// The location's third node repeats the second, with a weight of zero.
func (l *Line) Locate(x float64) (location Location, inside bool) {
	if low, high := l.Bounds(); !(low <= x && x <= high) {
		return Location{}, false
	}
	right, _ := slices.BinarySearch(l.nodes, x)
	right = max(right, 1)
	share := (x - l.nodes[right-1]) / (l.nodes[right] - l.nodes[right-1])
	return Location{[3]int{right - 1, right, right}, [3]float64{1 - share, share}}, true
}

// LocateAll locates each value. If values lie outside the mesh, the error names the first such row and the bounds.
func (l *Line) LocateAll(values []float64) ([]Location, error) {
	locations := make([]Location, len(values))
	for i, x := range values {
		var inside bool
		if locations[i], inside = l.Locate(x); !inside {
			low, high := l.Bounds()
			return nil, fault.Input("mesh: the value %g in row %d is outside the mesh, whose bounds are [%g, %g]: check the value, or make the mesh cover it", x, i+1, low, high)
		}
	}
	return locations, nil
}
