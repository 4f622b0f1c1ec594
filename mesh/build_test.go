package mesh

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

func angleAt(a, b, c Point) float64 {
	return math.Atan2(math.Abs(b.minus(a).cross(c.minus(a))), b.minus(a).dot(c.minus(a))) * 180 / math.Pi
}

func windingNumber(rings [][]Point, p Point) (winding int) {
	for _, ring := range rings {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			if side := b.minus(a).cross(p.minus(a)); a.Y <= p.Y && p.Y < b.Y && side > 0 {
				winding++
			} else if b.Y <= p.Y && p.Y < a.Y && side < 0 {
				winding--
			}
		}
	}
	return winding
}

// checkConforming fails unless the mesh's rim has the given length, which a hanging node or a gap would add to.
func checkConforming(t *testing.T, m *Mesh, rimLength float64) {
	t.Helper()
	must(New(m.Nodes(), m.Triangles()))
	var length float64
	for _, edge := range m.rim() {
		length += edge[0].minus(edge[1]).length()
	}
	if math.Abs(length-rimLength) > 1e-6*rimLength {
		t.Errorf("the rim has length %v, want %v", length, rimLength)
	}
}

func perimeter(rings ...[]Point) (length float64) {
	for _, ring := range rings {
		for i, p := range ring {
			length += p.minus(ring[(i+1)%len(ring)]).length()
		}
	}
	return length
}

// checkLimits fails if a triangle has too long an edge, or too small an angle without an excuse.
func checkLimits(t *testing.T, m *Mesh, minAngle float64, maxEdge func(center Point) float64, excused func(a, b, c Point) bool) {
	t.Helper()
	for i := range m.triangles {
		a, b, c := m.corners(i)
		if edge, limit := longestEdge(a, b, c), maxEdge(a.towards(b, 0.5).towards(c, 1.0/3)); edge > limit {
			t.Fatalf("the triangle %v %v %v has an edge of %v, over %v", a, b, c, edge, limit)
		}
		if angle := min(angleAt(a, b, c), angleAt(b, c, a), angleAt(c, a, b)); angle < minAngle && (excused == nil || !excused(a, b, c)) {
			t.Fatalf("the triangle %v %v %v has an angle of %v, under %v", a, b, c, angle, minAngle)
		}
	}
}

func moved(points []Point, scale, shift float64) []Point {
	out := make([]Point, len(points))
	for i, p := range points {
		out[i] = Point{shift + scale*p.X, shift + scale*p.Y}
	}
	return out
}

func awkwardPoints() map[string][]Point {
	sets := map[string][]Point{"uniform": uniformPoints(200, 1), "two": {{0, 0}, {1, 0}}}
	for i := range 64 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 64)
		sets["cocircular"] = append(sets["cocircular"], Point{cos / 2, sin / 2})
		sets["collinear"] = append(sets["collinear"], Point{float64(i) / 70, float64(i) / 210})
		sets["lattice"] = append(sets["lattice"], Point{float64(i/8) / 10, float64(i%8) / 10})
		sets["duplicate"] = append(sets["duplicate"], Point{float64(i%3) / 2, float64(i%2) + 1e-13*float64(i%5)})
		sets["clustered"] = append(sets["clustered"], Point{cos * math.Pow(0.88, float64(i)), sin * math.Pow(0.88, float64(i))})
	}
	return sets
}

func TestMeshesOfAwkwardPoints(t *testing.T) {
	for name, points := range awkwardPoints() {
		for _, shift := range []float64{0, 1e6} {
			for _, minAngle := range []float64{21, 30} {
				t.Run(fmt.Sprint(name, shift, minAngle), func(t *testing.T) {
					points := moved(points, 1, shift)
					m := must(Build(t.Context(), points, Options{MaxEdge: 0.1, OuterEdge: 0.3, Extension: 0.5, Cutoff: 1e-4, MinAngle: minAngle, PointsAsNodes: true}))
					inner := Envelope(points, 0.1)
					checkConforming(t, m, perimeter(Envelope(inner, 0.5)))
					checkLimits(t, m, minAngle, func(p Point) float64 { return 0.3 - 0.2*float64(windingNumber([][]Point{inner}, p)) }, nil)
					for i, location := range must(m.LocateAll(t.Context(), points)) {
						if !slices.ContainsFunc(m.nodes, func(p Point) bool { return p.minus(points[i]).length() < 1.01e-4 }) {
							t.Fatalf("no node is within the cutoff of %v, at %v", points[i], location)
						}
					}
				})
			}
		}
	}
}

// star returns a ring around the origin whose corners lie between two radii.
func star(random *rand.Rand, corners int, low, high float64) []Point {
	ring := make([]Point, corners)
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5*random.Float64()) / float64(corners))
		radius := low + (high-low)*random.Float64()
		ring[i] = Point{radius * cos, radius * sin}
	}
	return ring
}

func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func TestMeshesFillPolygonsWithHoles(t *testing.T) {
	for seed := range trials(100) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		shift, minAngle := 1e6*float64(seed%2), 20+10*random.Float64()
		region := Region{{moved(star(random, 8+random.IntN(40), 0.4, 1), 1, shift), [][]Point{moved(star(random, 4+random.IntN(8), 0.05, 0.25), 1, shift)}}}
		rings := region.Rings()
		points := slices.DeleteFunc(moved(uniformPoints(60, uint64(seed)), 2, shift-1), func(p Point) bool { return windingNumber(rings, p) == 0 })
		points = append(points, rings[0][0], rings[0][1].towards(rings[0][2], 0.3))
		m := must(Build(t.Context(), points, Options{Boundary: region, NoExtension: true, MaxEdge: 0.2, MinAngle: minAngle, PointsAsNodes: seed%4 < 2}))
		checkConforming(t, m, perimeter(rings...))
		if got, want := floats.Sum(m.Mass()), signedArea(rings[0])+signedArea(rings[1]); math.Abs(got-want) > 1e-8 {
			t.Fatalf("seed %d: the area is %v, want %v", seed, got, want)
		}
		// A thin triangle must touch both sides of a corner that is sharper than the limit.
		checkLimits(t, m, minAngle, func(Point) float64 { return 0.2 }, func(a, b, c Point) bool {
			touches := func(p, q Point) bool {
				return min(a.DistanceToSegment(p, q), b.DistanceToSegment(p, q), c.DistanceToSegment(p, q)) < 1e-8
			}
			for _, ring := range rings {
				for i, p := range ring {
					corner, q := ring[(i+1)%len(ring)], ring[(i+2)%len(ring)]
					if angleAt(corner, p, q) < minAngle+0.02 && touches(p, corner) && touches(corner, q) {
						return true
					}
				}
			}
			return false
		})
	}
}

// Rings through random points of a coarse lattice cross, touch and overlap in every way.
func TestTangledBoundaries(t *testing.T) {
	for seed := range trials(200) {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		region := Region{Box{Max: Point{1, 0.1}}.Polygon(), {}, {}}
		for range 16 {
			polygon, jitter := &region[1+random.IntN(2)], []float64{0, 1e-12, 0.1}[seed%3]
			polygon.Outer = append(polygon.Outer, Point{float64(random.IntN(6))/5 + jitter*random.Float64(), float64(random.IntN(6)) / 5})
		}
		open := seed%2 == 0
		m, err := Build(t.Context(), nil, Options{Boundary: region, NoExtension: open, MaxEdge: 0.2, MaxNodes: 100_000})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, p := range uniformPoints(100, 3) {
			within := windingNumber(region.Rings(), p) != 0
			if _, inside := m.Locate(p); inside != within && (open || within) {
				t.Fatalf("seed %d: %v is in the mesh: %v, and in the region: %v", seed, p, inside, within)
			}
		}
	}
}

func TestTheDefaultMeshIgnoresUnitsAndOrder(t *testing.T) {
	for name, points := range awkwardPoints() {
		want := must(Build(t.Context(), points, Options{}))
		other := moved(points, 1609.344, 5e4)
		slices.Reverse(other)
		got := must(Build(t.Context(), other, Options{}))
		if !slices.Equal(got.triangles, want.triangles) {
			t.Fatalf("%s: the triangles differ", name)
		}
		for i, p := range moved(want.nodes, 1609.344, 5e4) {
			if p.minus(got.nodes[i]).length() > 1e-8 {
				t.Fatalf("%s: node %d is at %v, want %v", name, i, got.nodes[i], p)
			}
		}
	}
}

func TestBuildRefuses(t *testing.T) {
	points := uniformPoints(10, 1)
	for want, options := range map[string]Options{
		"MaxEdge is -1":           {MaxEdge: -1},
		"MinAngle is 40":          {MinAngle: 40},
		"point to cover in row 1": {Cover: []Point{{math.Inf(1), 0}}},
		"encloses no area":        {Boundary: Region{{Outer: points[:2]}}, NoExtension: true},
		"is outside the mesh":     {Boundary: Region{Box{Max: Point{0.1, 0.1}}.Polygon()}, NoExtension: true},
	} {
		_, err := Build(t.Context(), points, options)
		wantInputError(t, err, want)
	}
	_, err := Build(t.Context(), []Point{{3, 4}, {3, 4}}, Options{})
	wantInputError(t, err, "two places")
	for _, options := range []Options{{MaxEdge: 1e-9}, {OuterEdge: 1e-9}, {MaxEdge: 1, MaxNodes: 20}} {
		if _, err := Build(t.Context(), points, options); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%+v: got %v, want a limit error", options, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(ctx, points, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestInCircleIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for range 2000 {
		// The corners of a huge rectangle are cocircular, until one moves by a cell.
		x, y := gridSide+random.Int32N(gridSide/2), gridSide+random.Int32N(gridSide/2)
		const low = -gridSide / 2
		a, b, c, d := site{low, low}, site{x, low}, site{x, y}, site{low + random.Int32N(3) - 1, y + random.Int32N(3) - 1}
		sum := new(big.Int)
		for _, p := range [][3]site{{a, b, c}, {b, c, a}, {c, a, b}} {
			sum.Add(sum, new(big.Int).Mul(big.NewInt(squaredDistance(d, p[0])), big.NewInt(orient(d, p[1], p[2]))))
		}
		if inCircle(a, b, c, d) != (sum.Sign() > 0) {
			t.Fatalf("%v %v %v %v: the determinant is %v", a, b, c, d, sum)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	points := uniformPoints(30_000, 1)
	for b.Loop() {
		b.ReportMetric(float64(must(Build(context.Background(), points, Options{MaxEdge: 0.006})).Len()), "nodes")
	}
}

func longestEdge(a, b, c Point) float64 {
	return max(a.minus(b).length(), b.minus(c).length(), c.minus(a).length())
}
