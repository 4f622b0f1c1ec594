package main

import (
	"io"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/latentgo/latent/lgm"
)

func TestStudy(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	s, err := run(t.Context(), io.Discard, filepath.Join(t.TempDir(), "ar1counts.png"), 5000)
	if err != nil {
		t.Fatal(err)
	}
	if s.fromStan > 0.012 || math.Abs(s.coupling-0.84) > 0.02 || slices.ContainsFunc(s.reference.Warnings(), lgm.Warning.Serious) {
		t.Errorf("the reference is %v from Stan's, with a coupling of %v and the warnings %v", s.fromStan, s.coupling, s.reference.Warnings())
	}
	for engine, limit := range map[string]float64{"nuts": 0.03, "auto": 0.02, "exact": 0.02} {
		if f := s.fits[engine]; slices.Max(f.distances) > limit || f.rHat > 1.01 {
			t.Errorf("%s has the distances %v and an R-hat of %v", engine, f.distances, f.rHat)
		}
	}
}
