package mesh

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// pointsFrom reads points of a coarse lattice, nudged by powers of two, so that many nearly or exactly coincide.
func pointsFrom(data []byte) (points []Point) {
	for ; len(data) >= 2 && len(points) < 40; data = data[2:] {
		nudge := math.Ldexp(float64(data[1]>>6)-1, -int(data[1]%64))
		points = append(points, Point{float64(data[0]%16) + nudge, float64(data[0] / 16)})
	}
	return points
}

func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrLimit) {
		t.Fatal(err)
	}
}

func FuzzBuild(f *testing.F) {
	f.Add([]byte{0x22, 64, 0x33, 9}, []byte{0x00, 64, 0x0f, 64, 0xff, 64, 0xf0, 64}, byte(1))
	f.Add([]byte{0x22, 64, 0x22, 150}, []byte{0x00, 64, 0xff, 20, 0x0f, 64, 0xf0, 64, 0x77, 30}, byte(2))
	f.Fuzz(func(t *testing.T, points, ring []byte, flags byte) {
		region := Region{{Outer: pointsFrom(ring)}}
		options := Options{Boundary: region, MaxEdge: 4, MaxNodes: 3000, NoExtension: flags&1 != 0, PointsAsNodes: flags&2 != 0, MinAngle: float64(flags >> 2 % 31)}
		m, err := Build(t.Context(), pointsFrom(points), options)
		if err != nil {
			checkRefusal(t, err)
			if !options.NoExtension && errors.Is(err, fault.ErrInput) && !BoundsOf(pointsFrom(points)).degenerate() {
				t.Fatal(err)
			}
			return
		}
		must(m.LocateAll(t.Context(), pointsFrom(points)))
		if _, err := m.Weights(t.Context(), region); err != nil {
			checkRefusal(t, err)
		}
	})
}

func FuzzNew(f *testing.F) {
	f.Add([]byte{0x00, 64, 0x01, 64, 0x11, 64, 0x10, 64}, []byte{1, 2, 3, 1, 4, 3})
	f.Add([]byte("0809A000"), []byte{1, 2, 3, 1, 4, 3}) // two nodes that differ by rounding
	f.Fuzz(func(t *testing.T, nodes, corners []byte) {
		var triangles [][3]int
		for ; len(corners) >= 3; corners = corners[3:] {
			triangles = append(triangles, [3]int{int(corners[0]) - 1, int(corners[1]) - 1, int(corners[2]) - 1})
		}
		m, err := New(pointsFrom(nodes), triangles)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		if !(floats.Min(m.Mass()) > 0) || floats.HasNaN(m.Stiffness().RawMatrix().Data) {
			t.Fatal("the finite elements are degenerate")
		}
		locations := must(m.LocateAll(t.Context(), m.nodes))
		for _, location := range locations {
			if !(math.Abs(floats.Sum(location.Weights[:])-1) < 1e-12) {
				t.Fatalf("a node is located at %v", location)
			}
		}
		m.Coverage(locations)
	})
}
