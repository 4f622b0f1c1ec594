package mesh

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantInputError(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an input error with %q", err, text)
	}
}

// lattice meshes the unit square with side² nodes, the inner ones jittered, and half the triangles clockwise.
func lattice(side int) *Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	var nodes []Point
	var triangles [][3]int
	for i := range side {
		for j := range side {
			p := Point{float64(i), float64(j)}
			if min(i, j) > 0 && max(i, j) < side-1 {
				p = Point{p.X + 0.3*random.Float64(), p.Y + 0.3*random.Float64()}
			}
			nodes = append(nodes, Point{p.X / float64(side-1), p.Y / float64(side-1)})
			if k := i*side + j; min(i, j) > 0 {
				triangles = append(triangles, [3]int{k, k - 1, k - side}, [3]int{k - side - 1, k - 1, k - side})
			}
		}
	}
	return must(New(nodes, triangles))
}

func uniformPoints(n int, seed uint64) []Point {
	random := rand.New(rand.NewPCG(seed, 0))
	points := make([]Point, n)
	for i := range points {
		points[i] = Point{random.Float64(), random.Float64()}
	}
	return points
}

func plane(p Point) float64 { return 1 + 2*p.X - 3*p.Y }

func atNodes(m *Mesh, f func(Point) float64) []float64 {
	values := make([]float64, m.Len())
	for i, p := range m.nodes {
		values[i] = f(p)
	}
	return values
}

func TestNewNamesTheBadRow(t *testing.T) {
	square := []Point{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	for _, c := range []struct {
		nodes     []Point
		triangles [][3]int
		want      string
	}{
		{square, nil, "no triangles"},
		{square, [][3]int{{0, 1, 2}, {0, 2, 4}}, "row 2 names node 5"},
		{square, [][3]int{{0, 1, 2}, {0, 2, 2}}, "row 2 has no area"},
		{square, [][3]int{{0, 1, 2}}, "node in row 4 is in no triangle"},
		{square, [][3]int{{0, 1, 2}, {0, 2, 3}, {1, 0, 2}}, "rows 1 and 3 overlap"},
		{[]Point{{0, 0}, {math.NaN(), 0}, {1, 1}}, [][3]int{{0, 1, 2}}, "node in row 2"},
	} {
		_, err := New(c.nodes, c.triangles)
		wantInputError(t, err, c.want)
	}
}

func TestElementsIntegrateAPlaneExactly(t *testing.T) {
	m := lattice(9)
	values := atNodes(m, plane)
	if got := floats.Dot(m.Mass(), values); math.Abs(got-0.5) > 1e-13 {
		t.Errorf("∫f = %v, want 0.5", got)
	}
	stiffness, f := m.Stiffness().ToDense(), mat.NewVecDense(len(values), values)
	if got := mat.Inner(f, stiffness, f); math.Abs(got-13) > 1e-11 {
		t.Errorf("∫|∇f|² = %v, want 13", got)
	}
	if !mat.Equal(stiffness, stiffness.T()) {
		t.Error("the stiffness matrix is not symmetric")
	}
}

func TestLocateReproducesAPlane(t *testing.T) {
	m := lattice(30)
	values := atNodes(m, plane)
	points := append(uniformPoints(2000, 1), m.nodes...)
	points = append(points, Point{0.3, 1}, Point{math.Nextafter(1, 2), 0.123})
	for i, location := range must(m.LocateAll(t.Context(), points)) {
		if math.Abs(location.Interpolate(values)-plane(points[i])) > 1e-13 || floats.Min(location.Weights[:]) < 0 {
			t.Fatalf("%v is located at %v", points[i], location)
		}
	}
	_, err := m.LocateAll(t.Context(), []Point{{0.5, 0.5}, {1000, 1000}, {-1e-6, 0}})
	wantInputError(t, err, "(1000, 1000) in row 2 is outside the mesh, whose bounds are [0, 1] × [0, 1]")
}

func TestAPointOnASlantedEdgeIsInside(t *testing.T) {
	a, b := Point{1e6, 1e6}, Point{1e6 + 0.7, 1e6 + 0.3}
	m := must(New([]Point{a, b, {1e6, 1e6 + 1}}, [][3]int{{0, 1, 2}}))
	for share := 0.0; share < 1; share += 0.01 {
		if _, inside := m.Locate(Point{a.X + share*0.7, a.Y + share*0.3}); !inside {
			t.Errorf("the point %v along the edge is outside", share)
		}
	}
}

func TestLine(t *testing.T) {
	nodes := []float64{0, 1, 3, 7}
	line := must(NewLine(nodes))
	f := mat.NewVecDense(4, nodes)
	if mass, energy := floats.Dot(line.Mass(), nodes), mat.Inner(f, line.Stiffness().ToDense(), f); mass != 24.5 || energy != 7 {
		t.Errorf("∫x = %v and ∫1 = %v, want 24.5 and 7", mass, energy)
	}
	values := []float64{0, 1, 2.5, 7}
	for i, location := range must(line.LocateAll(values)) {
		if got := location.Interpolate(nodes); got != values[i] {
			t.Errorf("%v is located at %v", values[i], got)
		}
	}
	_, err := line.LocateAll([]float64{1, 8})
	wantInputError(t, err, "row 2")
	_, err = NewLine([]float64{0, 1, 1})
	wantInputError(t, err, "row 3")
}

// BenchmarkLocateAll locates 10⁶ points on 10⁶ nodes, the building of the index included.
func BenchmarkLocateAll(b *testing.B) {
	m, points := lattice(1000), uniformPoints(1e6, 1)
	for b.Loop() {
		must(assemble(m.nodes, m.triangles).LocateAll(context.Background(), points))
	}
}
