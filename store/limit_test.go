package store_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/store"
)

// A random graph has no small separators, so its factor is far larger than its file.
func TestGraphsFactorIsWithinTheMemoryLimit(t *testing.T) {
	const areas, limit = 3000, 4 << 20
	rng := rand.New(rand.NewPCG(1, 2))
	var edges [][2]string
	for i := range 3 * areas {
		edges = append(edges, [2]string{strconv.Itoa(i % areas), strconv.Itoa(rng.IntN(areas))})
	}
	graph, sd := must(areal.FromEdges(edges, nil)), prior.Fixed(1)
	for _, field := range []gmrf.Field{gmrf.Besag{Graph: graph, Scale: sd}, &gmrf.BYM2{Graph: graph, Scale: sd, Mixing: prior.Fixed(0.5)}} {
		model := lgm.Model{
			Likelihood: likelihood.Gaussian{Y: []float64{1, 2}, SD: sd},
			Terms:      []lgm.Term{{Name: "area", Field: field, Index: []int{0, 1}}},
		}
		file := encode(must(store.New(t.Context(), must(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Mode{}})), nil)))
		_, loading := store.Decode(t.Context(), bytes.NewReader(file), store.Options{MemoryLimit: limit})
		_, fitting := lgm.Fit(t.Context(), model, lgm.Options{MemoryLimit: limit})
		for _, err := range []error{loading, fitting} {
			// The factor of H is past the limit too, but its refusal comes later and names no term.
			if !errors.Is(err, lgm.ErrLimit) || !strings.Contains(err.Error(), `term "area"`) {
				t.Errorf("%T: got %v", field, err)
			}
		}
		if _, err := store.Decode(t.Context(), bytes.NewReader(file), store.Options{MemoryLimit: 1 << 30}); err != nil {
			t.Errorf("%T, with room: %v", field, err)
		}
	}
}

func TestNewRowsAreCodedWithinTheMemoryLimit(t *testing.T) {
	file := encode(fitOf(t, formula.Spec{Formula: "y ~ fourier(t, period=100, k=20)"}, lgm.Mode{}, rowsOf(0, 100)))
	fit := must(store.Decode(t.Context(), bytes.NewReader(file), store.Options{MemoryLimit: 1 << 20}))
	if _, err := fit.Coding.Apply(t.Context(), rowsOf(0, 5000)); !errors.Is(err, lgm.ErrLimit) {
		t.Errorf("got %v", err)
	}
}
