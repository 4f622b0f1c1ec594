package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// problem is one model, written for both programs.
type problem struct {
	model lgm.Model
	peer  vectors
	// hypers are in the order of the template's theta.
	hypers []hyper
}

type hyper struct {
	name   string
	domain prior.Domain
	start  float64 // TMB's, on the natural scale
}

func scale(name string) hyper { return hyper{name, prior.Scale, 0.5} }

const times = 20

var kinds = map[string]func(rng *rand.Rand, size int) problem{
	"glmm": glmm, "series": series, "areal": arealCounts,
	"field":       func(rng *rand.Rand, side int) problem { return field(rng, side, 1) },
	"spacetime":   func(rng *rand.Rand, side int) problem { return field(rng, side, times) },
	"interaction": interaction,
}

// newProblem takes TMB's design of each of up to three random effects.
func newProblem(y likelihood.Poisson, covariates []lgm.Covariate, terms []lgm.Term, hypers []hyper, designs ...*sparse.CSR) problem {
	p := problem{lgm.Model{Likelihood: y, Fixed: append([]lgm.Covariate{lgm.Intercept()}, covariates...), Terms: terms}, nil, hypers}
	p.peer = vectors{"y": y.Y, "X": slices.Repeat([]float64{1}, len(y.Y)), "sizes": make([]float64, 3)}
	for j, c := range p.model.Fixed {
		p.model.Fixed[j].Prior, p.peer["X"] = prior.Normal(0, 10), append(p.peer["X"], c.Values...)
	}
	for k, design := range designs {
		p.peer["sizes"][k] = float64(csr.Width(design))
	}
	for _, h := range hypers {
		p.peer["theta"] = append(p.peer["theta"], h.domain.Working(h.start))
	}
	p.peer.addMatrix("A", csr.Beside(designs...))
	return p
}

func small() prior.Prior { return prior.PCPrecision(1, 0.01) }

// glmm has three covariates, and crossed effects of rows/20 and 200 levels.
func glmm(rng *rand.Rand, rows int) problem {
	u, v := draw(rng, gmrf.IID{N: rows / 20}, 0.5), draw(rng, gmrf.IID{N: 200}, 0.3)
	a, b := tabulate(rows, func(int) int { return rng.IntN(len(u)) }), tabulate(rows, func(int) int { return rng.IntN(len(v)) })
	x := tabulate(3, func(j int) lgm.Covariate {
		return lgm.Covariate{Name: "x" + string(rune('1'+j)), Values: draw(rng, gmrf.IID{N: rows}, 1)}
	})
	y := counts(rng, rows, func(i int) float64 {
		return 0.5 + 0.3*x[0].Values[i] - 0.2*x[1].Values[i] + 0.1*x[2].Values[i] + u[a[i]] + v[b[i]]
	})
	terms := []lgm.Term{{Name: "a", Index: a, Field: gmrf.IID{N: len(u), Scale: small()}}, {Name: "b", Index: b, Field: gmrf.IID{N: len(v), Scale: small()}}}
	return newProblem(y, x, terms, []hyper{scale("a.sd"), scale("b.sd")}, csr.Select(a, len(u)), csr.Select(b, len(v)))
}

// series is AR(1) plus noise.
func series(rng *rand.Rand, n int) problem {
	level := draw(rng, gmrf.AR1{N: n}, 0.3, 0.9)
	y := counts(rng, n, func(t int) float64 { return 1 + level[t] + 0.2*rng.NormFloat64() })
	terms := []lgm.Term{{Name: "f", Index: csr.Count(n), Field: gmrf.AR1{Scale: small()}}, {Name: "u", Index: csr.Count(n), Field: gmrf.IID{Scale: small()}}}
	return newProblem(y, nil, terms, []hyper{scale("f.sd"), {"f.rho", prior.Correlation, 0.5}, scale("u.sd")}, csr.Identity(n), csr.Identity(n))
}

// arealCounts is BYM2 on a square lattice.
func arealCounts(rng *rand.Rand, side int) problem {
	graph, centres := lattice(side, side, false)
	n, risk := graph.Len(), surface(rng, 0.2)
	y := counts(rng, n, func(i int) float64 { return 1.5 + 0.5*risk(centres[i]) + 0.2*rng.NormFloat64() })
	terms := []lgm.Term{{Name: "region", Index: csr.Count(n), Field: gmrf.BYM2{Graph: graph, Scale: small()}}}
	p := newProblem(y, nil, terms, []hyper{scale("region.sd"), {"region.phi", prior.Proportion, 0.5}}, withoutFirst(n), csr.Identity(n))
	p.peer.addMatrix("Qu", onBasis(structure(gmrf.Besag{Graph: graph}), withoutFirst(n)))
	return p
}

// field is a Matérn field with as many scattered points as nodes, which over several times is AR(1).
func field(rng *rand.Rand, side, times int) problem {
	m := squareMesh(side)
	points := tabulate(m.Len()*times, func(int) mesh.Point { return mesh.Point{X: rng.Float64(), Y: rng.Float64()} })
	when := tabulate(len(points), func(i int) int { return i / m.Len() })
	matern := gmrf.Matern{Mesh: m, Scale: prior.PCPrecision(1, 0.5), Range: prior.PCRange(0.3, 0.5)}
	_, design, err := gmrf.Compile(context.Background(), matern, gmrf.Data{Locations: gmrf.Locations{Points: points}})
	design = csr.RowKron(csr.Select(when, times), must(design, err))

	term, hypers := lgm.Term{Name: "field", Points: points, Field: matern}, []hyper{scale("field.sd"), {"field.range", prior.Positive, 0.3}}
	var truth []float64
	if times == 1 {
		height := surface(rng, 0.2)
		truth = tabulate(len(points), func(i int) float64 { return height(points[i]) })
	} else {
		truth = csr.Apply(design, draw(rng, gmrf.Product{Inner: matern, Outer: gmrf.AR1{N: times}}, 0.8, 0.3, 0.7))
		term.Group, hypers = &lgm.Group{Index: when, Field: gmrf.AR1{}}, append(hypers, hyper{"field.group_rho", prior.Correlation, 0.5})
	}
	p := newProblem(counts(rng, len(points), func(i int) float64 { return 1 + truth[i] }), nil, []lgm.Term{term}, hypers, design)
	mass, stiffness := m.Mass(), csr.Transposed(m.Stiffness())
	inverse := csr.Diagonal(tabulate(len(mass), func(i int) float64 { return 1 / mass[i] }))
	p.peer.addMatrix("C", csr.Diagonal(mass))
	p.peer.addMatrix("G", csr.Mul(csr.Identity(m.Len()), stiffness))
	p.peer.addMatrix("GG", onBasis(inverse, stiffness))
	return p
}

// interaction has a Besag field, a walk in time and their type IV interaction, on about so many areas.
func interaction(rng *rand.Rand, areas int) problem {
	height := int(math.Sqrt(0.8 * float64(areas)))
	graph, _ := lattice(areas/height, height, true)
	n := graph.Len()
	space, walk := gmrf.Besag{Graph: graph, Scale: small()}, gmrf.RW1{N: times}
	u, v, w := draw(rng, space, 0.4), draw(rng, walk, 0.2), draw(rng, gmrf.Product{Inner: space, Outer: walk}, 0.2)
	area, when := tabulate(n*times, func(i int) int { return i % n }), tabulate(n*times, func(i int) int { return i / n })
	y := counts(rng, n*times, func(i int) float64 { return 2.5 + u[area[i]] + v[when[i]] + w[i] })
	terms := []lgm.Term{
		{Name: "space", Index: area, Field: space},
		{Name: "time", Index: when, Field: gmrf.RW1{Scale: small()}},
		{Name: "both", Index: area, Field: space, Group: &lgm.Group{Index: when, Field: walk}},
	}
	basis := csr.Kron(differences(times), differences(n))
	p := newProblem(y, nil, terms, []hyper{scale("space.sd"), scale("time.sd"), scale("both.sd")},
		csr.Mul(csr.Select(area, n), withoutFirst(n)), csr.Mul(csr.Select(when, times), withoutFirst(times)), basis)
	p.peer.addMatrix("Qu", onBasis(structure(space), withoutFirst(n)))
	p.peer.addMatrix("Qv", onBasis(structure(walk), withoutFirst(times)))
	p.peer.addMatrix("Qw", onBasis(csr.Kron(structure(walk), structure(space)), basis))
	return p
}
