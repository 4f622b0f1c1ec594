package ordering

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latentgo/latent/internal/testmatrix"
)

func graphOf(g *testmatrix.Graph) Graph {
	m := g.Matrix(rand.New(rand.NewPCG(1, 1)))
	return FromLower(m.ColumnStart, m.Row)
}

func choose(t *testing.T, g Graph) Elimination {
	t.Helper()
	e, err := Choose(t.Context(), g, 1, 100)
	if err != nil {
		t.Fatal(err)
	}
	requirePermutation(t, e.Order, g.Size())
	return e
}

func requirePermutation(t *testing.T, order []int32, n int) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(order)), Complete(n).Order) {
		t.Fatalf("an order of %d vertices is no permutation", n)
	}
}

// eliminateSlowly joins the later neighbours of each vertex in turn.
func eliminateSlowly(g Graph, e Elimination) (parent, below []int32) {
	n := g.Size()
	later := make([][]int32, n)
	for j, v := range e.Order {
		for _, u := range g.Neighbours(v) {
			if int(e.Rank[u]) > j {
				later[j] = append(later[j], e.Rank[u])
			}
		}
		slices.Sort(later[j])
		rows := slices.Compact(later[j])
		parent, below = append(parent, None), append(below, int32(len(rows)))
		for k, i := range rows {
			parent[j], later[i] = rows[0], append(later[i], rows[k+1:]...)
		}
	}
	return parent, below
}

func TestShapeOfTheFactor(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		n := 1 + rng.IntN(70)
		g := graphOf(testmatrix.Random(n, rng.IntN(4*n), rng).WithDenseRows(rng.IntN(2)))
		order := Complete(g.Size()).Order
		rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		shuffled, err := eliminate(t.Context(), g, order)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range []Elimination{choose(t, g), shuffled} {
			if parent, below := eliminateSlowly(g, e); !slices.Equal(e.Parent, parent) || !slices.Equal(e.Below, below) {
				t.Fatalf("tree %v and counts %v, want %v and %v", e.Parent, e.Below, parent, below)
			}
		}
	}
}

func TestNoFillWhereNoneIsNeeded(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for name, shape := range map[string]*testmatrix.Graph{
		"chain":   testmatrix.Band(500, 1).WithLeaves().WithDenseRows(2),
		"band":    testmatrix.Band(500, 3).WithDenseRows(1),
		"arrow":   testmatrix.New(12).WithDenseRows(5),
		"crossed": testmatrix.Crossed(2000, 30, 8, rng),
	} {
		g := graphOf(shape.Shuffled(rng))
		want := int64(g.Size() + len(g.Adjacent)/2)
		if name == "crossed" {
			want += 30 * 29 / 2
		}
		if got, _ := choose(t, g).Work(); got != want {
			t.Errorf("%s: %d entries, want %d", name, got, want)
		}
	}
}

// The limits are a tenth over the entries of L that CHOLMOD 3.0 finds with the better of AMD and METIS.
func TestFill(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		shape *testmatrix.Graph
		peer  float64
	}{
		"lattice": {testmatrix.Lattice(100, 100, 1, 2), 609892},
		"mesh":    {testmatrix.Triangulation(1500, rng).Squared().WithDenseRows(1), 73680},
	} {
		if got, _ := choose(t, graphOf(c.shape)).Work(); float64(got) > 1.1*c.peer {
			t.Errorf("%s: %d entries, against %v", name, got, c.peer)
		}
	}
}

func TestDissectionOfAwkwardGraphs(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for name, shape := range map[string]*testmatrix.Graph{
		"no edges":   testmatrix.New(2500),
		"many parts": testmatrix.Random(2500, 1500, rng),
		"expander":   testmatrix.Random(2500, 6000, rng),
		"star":       testmatrix.New(2500).WithDenseRows(1),
		"complete":   testmatrix.Band(200, 200),
		"chain":      testmatrix.Band(2500, 1),
		"mesh":       testmatrix.Triangulation(5000, rng),
	} {
		if testing.Short() && name != "many parts" {
			continue
		}
		g := graphOf(shape)
		one, err := dissect(t.Context(), g, 1)
		three, other := dissect(t.Context(), g, 3)
		if err := errors.Join(err, other); err != nil {
			t.Fatal(err)
		}
		requirePermutation(t, one, g.Size())
		if !slices.Equal(one, three) {
			t.Errorf("%s: the order depends on the threads", name)
		}
	}
}

func TestSeparatorsSeparate(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 40 {
		n := 20 + rng.IntN(400)
		shape := testmatrix.Random(n, rng.IntN(3*n), rng)
		if trial%2 == 0 {
			shape = testmatrix.Triangulation(n, rng)
		}
		g := &weighted{Graph: graphOf(shape), weight: filled(n, 1), total: int32(n)}
		var (
			b      bisection
			counts [3]int32
		)
		new(separatorSearch).multilevel(t.Context(), g, &b, 2)
		for v, part := range b.part {
			counts[part]++
			if part == left && slices.ContainsFunc(g.Neighbours(int32(v)), func(u int32) bool { return b.part[u] == right }) {
				t.Fatalf("vertex %d has an edge across the separator", v)
			}
		}
		if counts != b.weight || len(b.separator) != int(counts[middle]) {
			t.Fatalf("parts of %v are recorded as %v, with a separator of %d", counts, b.weight, len(b.separator))
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	g := graphOf(testmatrix.Lattice(50, 50, 1, 1))
	_, chosen := Choose(ctx, g, 1, 100)
	_, dissected := dissect(ctx, g, 2)
	_, degree := new(minimumDegree).run(ctx, g, g.Size())
	for _, err := range []error{chosen, dissected, degree} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMeshesAreRecognised(t *testing.T) {
	if testing.Short() {
		t.Skip("large graphs")
	}
	for shape, want := range map[*testmatrix.Graph]bool{
		testmatrix.Lattice(160, 160, 1, 1):                             true,
		testmatrix.Lattice(2600, 10, 1, 1):                             false,
		testmatrix.Random(26_000, 80_000, rand.New(rand.NewPCG(6, 6))): false,
	} {
		g := graphOf(shape)
		if isLargeMesh(g) != want {
			t.Errorf("a graph of %d edges is a mesh: %v", len(g.Adjacent)/2, !want)
		}
		if want {
			choose(t, g)
		}
	}
}

// countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledWithinABisection(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for _, shape := range []*testmatrix.Graph{testmatrix.Triangulation(2*smallestCoarsened, rng), testmatrix.Lattice(60, 60, 1, 1)} {
		g := graphOf(shape)
		for left := range 60 {
			if _, err := dissect(&countdown{t.Context(), left}, g, 1); !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d looks at the context: %v", left, err)
			}
		}
	}
}
