package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing/fstest"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/table"
)

// trial is a simulated data set in the making. Its size, level and spread are drawn at random, from nearly no
// signal to far more than suits a Gaussian approximation.
type trial struct {
	*rand.Rand
	eta     []float64
	spread  float64
	columns []*table.Column
	files   fstest.MapFS
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// add gives each row the effect of its level, and the table a column of the levels.
func (t *trial) add(name string, effects []float64, level func(row int) int) {
	levels := make([]int, len(t.eta))
	for i := range levels {
		levels[i] = level(i) + 1
		t.eta[i] += effects[levels[i]-1]
	}
	t.columns = append(t.columns, table.Numbers(name, levels))
}

// series returns a stationary AR(1) path with the trial's spread.
func (t *trial) series(n int, rho float64) []float64 {
	path := []float64{t.spread * t.NormFloat64()}
	for len(path) < n {
		path = append(path, rho*path[len(path)-1]+t.spread*math.Sqrt(1-rho*rho)*t.NormFloat64())
	}
	return path
}

func (t *trial) groups(name string, size int) {
	t.add(name, t.series(len(t.eta)/size+1, 0), func(row int) int { return row / size })
}

func (t *trial) wave(n int) []float64 {
	cycles, phase, wave := pick(t.Rand, 0.5, 1, 3), 6*t.Float64(), make([]float64, n)
	for i := range wave {
		wave[i] = 1.4 * t.spread * math.Sin(2*math.Pi*cycles*float64(i)/float64(n)+phase)
	}
	return wave
}

func (t *trial) lattice() {
	side := int(math.Sqrt(float64(len(t.eta))))
	across, down, effects := t.wave(side), t.series(side, 0.7), make([]float64, side*side)
	var edges strings.Builder
	fmt.Fprintln(&edges, side*side)
	for k := range effects {
		i, j := k/side, k%side
		effects[k] = 0.7 * (across[i] + down[j])
		var near []string
		for _, at := range [][2]int{{i - 1, j}, {i, j - 1}, {i, j + 1}, {i + 1, j}} {
			if min(at[0], at[1]) >= 0 && max(at[0], at[1]) < side {
				near = append(near, fmt.Sprint(at[0]*side+at[1]+1))
			}
		}
		fmt.Fprintln(&edges, k+1, len(near), strings.Join(near, " "))
	}
	t.files = fstest.MapFS{"map": {Data: []byte(edges.String())}}
	t.add("r", effects, func(row int) int { return row % len(effects) })
}

func own(row int) int { return row }

var structures = []struct {
	terms    string
	simulate func(t *trial)
}{
	{"1", func(*trial) {}},
	{"iid(g)", func(t *trial) { t.groups("g", pick(t.Rand, 2, 4, 10)) }},
	{"iid(g) + iid(h)", func(t *trial) { t.groups("g", 5); t.add("h", t.series(8, 0), func(int) int { return t.IntN(8) }) }},
	{"iid(g) + iid(sub)", func(t *trial) { t.groups("g", 8); t.groups("sub", 2) }},
	{"iid(1 + x | g)", func(t *trial) { t.groups("g", pick(t.Rand, 5, 10)) }},
	{"ar1(t)", func(t *trial) { t.add("t", t.series(len(t.eta), pick(t.Rand, -0.5, 0.5, 0.9, 0.99)), own) }},
	{"ar1(t) + iid(g)", func(t *trial) { t.add("t", t.series(len(t.eta), 0.9), own); t.groups("g", 3) }},
	{"rw1(t)", func(t *trial) { t.add("t", t.series(len(t.eta), 0.97), own) }},
	{"rw2(t)", func(t *trial) { t.add("t", t.wave(len(t.eta)), own) }},
	{`rw2(t) + seasonal(t, name="s", period=7)`, func(t *trial) { t.add("t", t.wave(len(t.eta)), own) }},
	{`besag(r, graph="map")`, (*trial).lattice},
	{`bym2(r, graph="map")`, (*trial).lattice},
}

func logistic(eta float64) float64 { return 1 / (1 + math.Exp(-eta)) }

func (t *trial) gamma(shape, mean float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: shape / mean, Src: t.Rand}.Rand()
}

func (t *trial) poisson(mean float64) float64 {
	return distuv.Poisson{Lambda: mean, Src: t.Rand}.Rand()
}

func (t *trial) binomial(trials, p float64) float64 {
	return distuv.Binomial{N: trials, P: p, Src: t.Rand}.Rand()
}

var families = []struct {
	name string
	draw func(t *trial, eta float64) float64
}{
	{"gaussian", func(t *trial, eta float64) float64 { return eta + 0.5*t.NormFloat64() }},
	{"poisson", func(t *trial, eta float64) float64 { return t.poisson(math.Exp(eta + 1)) }},
	{"poisson", func(t *trial, eta float64) float64 { return t.poisson(math.Exp(eta - 1)) }},
	{"bernoulli", func(t *trial, eta float64) float64 { return t.binomial(1, logistic(eta)) }},
	{"binomial(trials=n)", func(t *trial, eta float64) float64 { return t.binomial(6, logistic(eta)) }},
	{"negbinomial", func(t *trial, eta float64) float64 { return t.poisson(t.gamma(2, math.Exp(eta+1))) }},
	{"gamma", func(t *trial, eta float64) float64 { return t.gamma(3, math.Exp(eta)) }},
	{"stochvol", func(t *trial, eta float64) float64 { return math.Exp(eta/2) * t.NormFloat64() }},
	{"weibull", func(t *trial, eta float64) float64 { return math.Pow(t.ExpFloat64()*math.Exp(-eta), 1/1.3) }},
	{"zero_inflated_poisson", func(t *trial, eta float64) float64 { return t.binomial(1, 0.75) * t.poisson(math.Exp(eta+1.5)) }},
	{"student_t", func(t *trial, eta float64) float64 { return eta + 0.5*t.NormFloat64()/math.Sqrt(t.gamma(2.5, 1)) }},
}

// simulate returns model number k, with default priors, its data and a description. The first 132 have each family on
// each structure.
func simulate(k int) (formula.Spec, *table.Table, string, error) {
	rng := rand.New(rand.NewPCG(uint64(k), 1))
	t := &trial{Rand: rng, eta: make([]float64, pick(rng, 25, 64, 150, 400)), spread: pick(rng, 0.05, 0.3, 0.7, 1.5)}
	structure, family := structures[k%len(structures)], families[k%len(families)]
	structure.simulate(t)
	level, x, y, trials := pick(rng, -1, 0, 0.5), make([]float64, len(t.eta)), make([]float64, len(t.eta)), make([]int, len(t.eta))
	for i, eta := range t.eta {
		x[i], trials[i] = t.NormFloat64(), 6
		y[i] = family.draw(t, level+0.4*x[i]+eta)
	}
	data, err := table.New(append(t.columns, table.Numbers("x", x), table.Numbers("y", y), table.Numbers("n", trials))...)
	spec := formula.Spec{Formula: "y ~ x + " + structure.terms, Family: family.name, Files: t.files}
	return spec, data, fmt.Sprintf("%.12s, %.18s, n %d, sd %g", family.name, structure.terms, len(y), t.spread), err
}
