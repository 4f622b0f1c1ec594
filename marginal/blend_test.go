package marginal

import (
	"math"
	"testing"
)

func TestBlendOfNormalsIsTheirMixture(t *testing.T) {
	components := []Component{{Weight: 1, Mean: -4, StdDev: 0.3}, {Weight: 3, Mean: 2, StdDev: 1}}
	mixture := must(NewMixture(components))
	blend := must(NewBlend([]Marginal{must(NewMixture(components[:1])), must(NewMixture(components[1:]))}, []float64{1, 3}))
	for _, p := range []float64{0.01, 0.2, 0.3, 0.9} {
		if got := mixture.CDF(blend.Quantile(p)); math.Abs(got-p) > 1e-3 {
			t.Errorf("the quantile at %v has the probability %v", p, got)
		}
	}
	if math.Abs(blend.Mean()-mixture.Mean()) > 1e-12 || math.Abs(blend.StdDev()-mixture.StdDev()) > 1e-12 {
		t.Errorf("the moments are %v and %v", blend.Mean(), blend.StdDev())
	}
}
