package gmrf_test

import (
	"strconv"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/mesh"
)

func BenchmarkCompile(b *testing.B) {
	const n = 1_000_000
	rng := seeded()
	times, shuffled, continuous := make([]float64, n), make([]float64, n), make([]float64, n)
	groups, rows, points := make([]string, n), make([]string, n), make([]mesh.Point, n)
	steps := make([]float64, n)
	for i := range n {
		times[i], shuffled[i], continuous[i], steps[i] = float64(i), float64(rng.IntN(n)), rng.Float64(), float64(i%20)
		groups[i], rows[i] = strconv.Itoa(i/20), "r"+strconv.Itoa(i)
		points[i] = mesh.Point{X: rng.Float64(), Y: rng.Float64()}
	}
	for _, c := range []struct {
		name string
		specimen
	}{
		{"iid/numbers", specimen{gmrf.IID{}, values(shuffled...)}},
		{"iid/groups", specimen{gmrf.IID{}, labels(groups...)}},
		{"iid/rows", specimen{gmrf.IID{}, labels(rows...)}},
		{"ar1/sorted", specimen{gmrf.AR1{}, values(times...)}},
		{"ar1/shuffled", specimen{gmrf.AR1{}, values(shuffled...)}},
		{"rw2/long", specimen{gmrf.RW2{}, values(times...)}},
		{"rw2/smooth", specimen{gmrf.RW2{}, values(continuous...)}},
		{"rw1/replicates", specimen{gmrf.Product{Inner: gmrf.RW1{}, Outer: gmrf.IID{}}, within(values(steps...), labels(groups...))}},
		{"bym2/90000", specimen{gmrf.BYM2{Graph: latticeMap(300, 300, 1)}, values(times[1:90001]...)}},
		{"matern", specimen{gmrf.Matern{Mesh: squareMesh(1000)}, gmrf.Locations{Points: points}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				compile(b, c.field, c.at)
			}
		})
	}
}

func BenchmarkEvaluate(b *testing.B) {
	for _, name := range []string{"iid", "ar1", "rw1", "bym2", "slopes", "matern"} {
		b.Run(name, func(b *testing.B) {
			s := compile(b, specimens()[name].field, specimens()[name].at)
			p, entries := s.NewPrecision(), make([]float64, len(s.Pattern.Row))
			working, gradient := make([]float64, len(s.Hypers)), make([]float64, len(s.Hypers))
			working[len(working)-1] = 0.7
			for b.Loop() {
				must(p.Fill(working, entries))
				p.Pullback(working, entries, gradient)
			}
		})
	}
}
