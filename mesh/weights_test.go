package mesh

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestWeightsIntegrateOverTheRegion(t *testing.T) {
	// Two boxes that overlap, the first with a hole.
	first, hole, second := Box{Point{0.1, 0.1}, Point{0.6, 0.7}}, Box{Point{0.2, 0.2}, Point{0.3, 0.4}}, Box{Point{0.5, 0.3}, Point{0.9, 0.9}}
	overlap := Box{second.Min, first.Max}
	region := Region{{first.Polygon().Outer, [][]Point{hole.Polygon().Outer}}, second.Polygon()}
	for name, m := range map[string]*Mesh{
		"unrelated":  lattice(12),
		"extended":   must(Build(t.Context(), nil, Options{Boundary: region})),
		"conforming": must(Build(t.Context(), nil, Options{Boundary: region, NoExtension: true})),
	} {
		weights := must(m.Weights(t.Context(), region))
		for _, f := range []func(Point) float64{plane, func(Point) float64 { return 1 }} {
			over := func(b Box) float64 { return signedArea(b.Polygon().Outer) * f(b.Min.towards(b.Max, 0.5)) }
			if got, want := floats.Dot(weights, atNodes(m, f)), over(first)-over(hole)+over(second)-over(overlap); math.Abs(got-want) > 1e-8 {
				t.Errorf("%s: the integral is %v, want %v", name, got, want)
			}
		}
		if name == "conforming" && !floats.EqualApprox(weights, m.Mass(), 1e-9) {
			t.Error("the weights of the whole mesh are not its masses")
		}
	}
	_, err := lattice(3).Weights(t.Context(), Region{Box{Max: Point{2, 1}}.Polygon()})
	wantInputError(t, err, "covers 50.000%")
}

func TestCoverage(t *testing.T) {
	m := lattice(21)
	coverage := m.Coverage(must(m.LocateAll(t.Context(), []Point{{0.3, 0.5}, {0.5, 0.5}})))
	line := must(BuildLine([]float64{0, 1}, LineOptions{MaxEdge: 0.05, Extension: 0.3}))
	for _, c := range []Coverage{coverage, line.Coverage(must(line.LocateAll([]float64{0, 1})))} {
		if !(c.Edge > 0.049 && c.Edge < 0.1 && c.Margin > 0.29 && c.Margin < 0.35) {
			t.Errorf("got %+v for cells of 0.05 and a margin of 0.3", c)
		}
	}
}

func TestLooksLikeDegrees(t *testing.T) {
	for box, want := range map[Box]bool{
		{Point{-54.5, -26.8}, Point{-48, -22.5}}: true,
		{Point{-10, 36}, Point{30, 70}}:          true,
		{Point{0, 0}, Point{1, 1}}:               false,
		{Point{1, 2}, Point{99, 50}}:             false,
		{Point{178e3, 329e3}, Point{2e5, 4e5}}:   false,
	} {
		if box.LooksLikeDegrees() != want {
			t.Errorf("%v: want %v", box, want)
		}
	}
}
