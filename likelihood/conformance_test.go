package likelihood

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// subject is one row of the conformance suite.
type subject struct {
	name    string
	family  func(y []float64) Family
	y       []float64 // typical responses
	working []float64
	support support
	// oracle is the log density from an independent source, where there is one.
	oracle func(y, eta float64) float64
	// trials divides the expected response to give the reported mean.
	trials float64
}

type support int

const (
	onLine support = iota
	onHalfLine
	onHalfLineAndZero
	onInterval
	onCounts
)

func constant(value float64, y []float64) []float64 { return slices.Repeat([]float64{value}, len(y)) }

func subjects() []subject {
	counts, reals, amounts := []float64{0, 1, 2, 7, 0, 40, 3}, []float64{-2, 0, 0.4, 3}, []float64{0.05, 0.7, 1, 6}
	log, exp := math.Log, math.Exp
	poisson := func(y, eta float64) float64 { return distuv.Poisson{Lambda: exp(eta)}.LogProb(y) }
	negBinomial := func(y, eta float64) float64 {
		return -mathext.Lbeta(2.5, y+1) - log(y+2.5) + y*eta + 2.5*log(2.5) - (y+2.5)*log(2.5+exp(eta))
	}
	inflate := func(f func(y, eta float64) float64) func(y, eta float64) float64 {
		return func(y, eta float64) float64 { return log(0.3*max(0, 1-y) + 0.7*exp(f(y, eta))) }
	}
	student := func(y, eta, scale, df float64) float64 {
		return distuv.StudentsT{Mu: eta, Sigma: scale, Nu: df}.LogProb(y)
	}
	zero := special.Logit(0.3)
	all := []subject{
		{name: "gaussian", family: func(y []float64) Family { return Gaussian{Y: y} }, y: reals, working: []float64{log(0.7)},
			oracle: func(y, eta float64) float64 { return distuv.Normal{Mu: eta, Sigma: 0.7}.LogProb(y) }},
		{name: "known", family: func(y []float64) Family { return Gaussian{Y: y, KnownSD: constant(2, y)} }, y: reals,
			oracle: func(y, eta float64) float64 { return distuv.Normal{Mu: eta, Sigma: 2}.LogProb(y) }},
		{name: "lognormal", family: func(y []float64) Family { return LogNormal{Y: y} }, y: amounts, working: []float64{log(0.7)}, support: onHalfLine,
			oracle: func(y, eta float64) float64 { return distuv.LogNormal{Mu: eta, Sigma: 0.7}.LogProb(y) }},
		{name: "student", family: func(y []float64) Family { return StudentT{Y: y} }, y: reals, working: []float64{log(0.7), log(5)},
			oracle: func(y, eta float64) float64 { return student(y, eta, 0.7, 5) }},
		{name: "stochvol", family: func(y []float64) Family { return StochasticVolatility{Y: y} }, y: reals,
			oracle: func(y, eta float64) float64 { return distuv.Normal{Sigma: exp(eta / 2)}.LogProb(y) }},
		{name: "poisson", family: func(y []float64) Family { return Poisson{Y: y} }, y: counts, support: onCounts, oracle: poisson},
		{name: "negbinomial", family: func(y []float64) Family { return NegativeBinomial{Y: y} }, y: counts, working: []float64{log(2.5)},
			support: onCounts, oracle: negBinomial},
		{name: "zip", family: func(y []float64) Family { return ZeroInflated{Counts: Poisson{Y: y}} }, y: counts, working: []float64{zero},
			support: onCounts, oracle: inflate(poisson)},
		{name: "zinb", family: func(y []float64) Family { return ZeroInflated{Counts: NegativeBinomial{Y: y}} }, y: counts,
			working: []float64{log(2.5), zero}, support: onCounts, oracle: inflate(negBinomial)},
		{name: "hurdle", family: func(y []float64) Family { return Hurdle{Counts: Poisson{Y: y}} }, y: counts, working: []float64{zero}, support: onCounts},
		{name: "hurdle-nb", family: func(y []float64) Family { return Hurdle{Counts: NegativeBinomial{Y: y}} }, y: counts,
			working: []float64{log(0.1), zero}, support: onCounts},
		{name: "bernoulli", family: func(y []float64) Family { return Bernoulli{Y: y} }, y: []float64{0, 1, 1, 0}, support: onCounts, trials: 1,
			oracle: func(y, eta float64) float64 { return y*eta - log(1+exp(eta)) }},
		{name: "betabinomial", family: func(y []float64) Family { return BetaBinomial{Y: y, Trials: constant(40, y)} }, y: counts,
			working: []float64{log(6)}, support: onCounts, trials: 40, oracle: func(y, eta float64) float64 {
				a := 6 * special.Logistic(eta)
				return mathext.Lbeta(y+a, 46-y-a) - mathext.Lbeta(a, 6-a) - mathext.Lbeta(y+1, 41-y) - log(41)
			}},
		{name: "beta", family: func(y []float64) Family { return Beta{Y: y} }, y: []float64{0.01, 0.3, 0.5, 0.9}, working: []float64{log(14)},
			support: onInterval, oracle: func(y, eta float64) float64 {
				return distuv.Beta{Alpha: 14 * special.Logistic(eta), Beta: 14 * special.Logistic(-eta)}.LogProb(y)
			}},
		{name: "gamma", family: func(y []float64) Family { return Gamma{Y: y} }, y: amounts, working: []float64{log(0.8)}, support: onHalfLine,
			oracle: func(y, eta float64) float64 { return distuv.Gamma{Alpha: 0.8, Beta: 0.8 / exp(eta)}.LogProb(y) }},
		{name: "weibull", family: func(y []float64) Family { return Weibull{Y: y} }, y: amounts, working: []float64{log(1.6)}, support: onHalfLine,
			oracle: func(y, eta float64) float64 { return distuv.Weibull{K: 1.6, Lambda: exp(-eta / 1.6)}.LogProb(y) }},
		{name: "custom", y: reals, working: []float64{log(0.7), log(5)}, family: func(y []float64) Family {
			return Custom{Y: y, LogProb: func(_ int, y, eta float64, h []float64) float64 { return student(y, eta, h[0], h[1]) },
				Hypers: []prior.Hyper{{Name: "scale", Domain: prior.Positive, Prior: prior.Exponential(1)}, {Name: "df", Domain: prior.Positive, Prior: prior.Gamma(2, 0.1)}},
				Mean:   func(_ int, eta float64, _ []float64) float64 { return eta },
				Rand: func(_ int, eta float64, h []float64, rng *rand.Rand) float64 {
					return distuv.StudentsT{Mu: eta, Sigma: h[0], Nu: h[1], Src: rng}.Rand()
				},
				CDF: func(_ int, y, eta float64, h []float64) (below, upTo float64) {
					p := distuv.StudentsT{Mu: eta, Sigma: h[0], Nu: h[1]}.CDF(y)
					return p, p
				}}
		}},
	}
	for link, chance := range []func(float64) float64{special.Logistic, distuv.UnitNormal.CDF, func(x float64) float64 { return 1 - exp(-exp(x)) }} {
		all = append(all, subject{name: "binomial-" + Link(link).String(), y: counts, support: onCounts, trials: 40,
			family: func(y []float64) Family { return Binomial{Y: y, Trials: constant(40, y), Link: Link(link)} },
			oracle: func(y, eta float64) float64 { return distuv.Binomial{N: 40, P: chance(eta)}.LogProb(y) }})
	}
	for _, working := range [][]float64{{0.3, 0.2}, {-1, -1.5}, {-5, 1}} {
		all = append(all, subject{name: fmt.Sprint("tweedie", working), family: func(y []float64) Family { return Tweedie{Y: y} },
			y: append(amounts, 0), working: working, support: onHalfLineAndZero})
	}
	return all
}

func (j jet) orders() [4]float64 { return [4]float64{j.Value, j.D1, j.D2, j.D3} }

func compile(t testing.TB, f Family) *Likelihood {
	t.Helper()
	l, err := f.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// newBatch returns a batch of the given number of slices, full of NaN.
func newBatch(n, orders int) Batch {
	var s [4][]float64
	for k := range orders {
		s[k] = slices.Repeat([]float64{math.NaN()}, n)
	}
	return Batch{s[0], s[1], s[2], s[3]}
}

// evaluate returns all rows at one η: the log density for k < 0, and otherwise its derivative in hyperparameter k.
func evaluate(l *Likelihood, working []float64, k int, eta float64, orders int) *Batch {
	e, out := l.NewEvaluator(), newBatch(len(l.Guess), orders)
	if e.SetHypers(working); k < 0 {
		e.Eval(0, constant(eta, l.Guess), out)
	} else {
		out.D3 = nil
		e.EvalHyper(k, 0, constant(eta, l.Guess), out)
	}
	return &out
}

func predictorOf(l *Likelihood, working []float64) Predictor {
	p := l.NewPredictor()
	p.SetHypers(working)
	return p
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.14g, want %.14g", what, got, want)
	}
}

func forEachSubject(t *testing.T, test func(t *testing.T, s subject, l *Likelihood)) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) { test(t, s, compile(t, s.family(s.y))) })
	}
}

func checkDerivatives(t *testing.T, l *Likelihood, working []float64, eta float64) {
	t.Helper()
	const step, tolerance = 1e-5, 2e-5
	at := evaluate(l, working, -1, eta, 4)
	above, below := evaluate(l, working, -1, eta+step, 4), evaluate(l, working, -1, eta-step, 4)
	for row := range l.Guess {
		for order := range 3 {
			want := (above.at(row).orders()[order] - below.at(row).orders()[order]) / (2 * step)
			near(t, fmt.Sprintf("η=%g row %d D%d", eta, row, order+1), at.at(row).orders()[order+1], want, tolerance)
		}
		if l.LogConcave && at.D2[row] > 1e-12 || l.Quadratic && at.D3[row] != 0 {
			t.Errorf("η=%g row %d has D2 %g and D3 %g", eta, row, at.D2[row], at.D3[row])
		}
	}
	for k := range working {
		up, down := slices.Clone(working), slices.Clone(working)
		up[k], down[k] = up[k]+step, down[k]-step
		at, above, below := evaluate(l, working, k, eta, 3), evaluate(l, up, -1, eta, 3), evaluate(l, down, -1, eta, 3)
		for row := range l.Guess {
			for order := range 3 {
				want := (above.at(row).orders()[order] - below.at(row).orders()[order]) / (2 * step)
				near(t, fmt.Sprintf("η=%g row %d ∂D%d/∂%s", eta, row, order, l.Hypers[k].Name), at.at(row).orders()[order], want, tolerance)
			}
		}
	}
}

func TestDerivatives(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, l *Likelihood) {
		for _, eta := range []float64{-25, -6, -1.2, 0, 0.5, 2.5, 5} {
			checkDerivatives(t, l, s.working, eta)
		}
	})
}

func TestDensityMatchesOracle(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, l *Likelihood) {
		for _, eta := range []float64{-3, 0, 1.3} {
			for row, got := range evaluate(l, s.working, -1, eta, 1).LogProb {
				if s.oracle != nil {
					near(t, fmt.Sprintf("ℓ(%g; %g)", s.y[row], eta), got, s.oracle(s.y[row], eta), 1e-12)
				}
			}
		}
	})
}

// grid returns increasing responses, with weights that integrate over them.
func (s subject) grid() (y, weights []float64) {
	if s.support == onCounts {
		for k := range int(cmp.Or(s.trials, 1500)) + 1 {
			y = append(y, float64(k))
		}
		return y, constant(1, y)
	}
	if s.support == onHalfLineAndZero {
		y, weights = []float64{0}, []float64{1}
	}
	const step = 1.0 / 400
	for u := -4.5; u < 4.5; u += step {
		v, slope := math.Sinh(u), math.Cosh(u)
		switch s.support {
		case onLine:
			v, slope = math.Sinh(2*u), 2*math.Cosh(2*u)
		case onInterval:
			slope *= special.Logistic(v) * special.Logistic(-v)
			v = min(special.Logistic(v), 1-1e-16)
		default:
			v, slope = math.Exp(v), slope*math.Exp(v)
		}
		y, weights = append(y, v), append(weights, slope*step)
	}
	return y, weights
}

// The density must integrate to one, and the mean, the distribution function and the draws must all be its own.
func TestPredictorMatchesDensity(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, _ *Likelihood) {
		y, weights := s.grid()
		l := compile(t, s.family(y))
		p, rng := predictorOf(l, s.working), rand.New(rand.NewPCG(3, 4))
		for _, eta := range []float64{-1.5, 0.8} {
			draws := make([]float64, 4000)
			for i := range draws {
				draws[i] = p.Rand(0, eta, rng)
			}
			slices.Sort(draws)
			var total, mean, distance float64
			for row, logProb := range evaluate(l, s.working, -1, eta, 1).LogProb {
				mass := weights[row] * math.Exp(logProb)
				wantBelow, wantUpTo, tolerance := total, total+mass, 1e-10
				if weights[row] != 1 {
					wantBelow, wantUpTo, tolerance = total+mass/2, total+mass/2, 5e-4
				}
				if row < 50 || row%23 == 0 {
					below, upTo := p.CDF(row, eta)
					near(t, fmt.Sprintf("P(Y < %g)", y[row]), below, wantBelow, tolerance)
					near(t, fmt.Sprintf("P(Y ≤ %g)", y[row]), upTo, wantUpTo, tolerance)
				}
				total, mean = total+mass, mean+mass*y[row]
				drawn := sort.SearchFloat64s(draws, math.Nextafter(y[row], math.Inf(1)))
				distance = max(distance, math.Abs(float64(drawn)/float64(len(draws))-wantUpTo))
			}
			near(t, "the total probability", total, 1, 1e-9)
			near(t, "the draws' KS distance", distance, 0, 0.03)
			got := []float64{eta}
			p.Mean(0, got, got)
			near(t, "the mean", got[0], mean/cmp.Or(s.trials, 1), 1e-8)
			if form, factor := p.MeanForm(0); form != MeanOther {
				near(t, "the mean by its form", factor*[]float64{MeanIdentity: eta, MeanExp: math.Exp(eta)}[form], got[0], 1e-14)
			}
		}
	})
}

func TestExtremes(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, l *Likelihood) {
		settings := [][]float64{s.working}
		for k := range s.working {
			for _, value := range []float64{-800, -30, 30, 800} {
				settings = append(settings, slices.Clone(s.working))
				settings[len(settings)-1][k] = value
			}
		}
		if l.Spec == nil { // a user's function answers for its own extremes
			settings = settings[:1]
		}
		rng := rand.New(rand.NewPCG(1, 1))
		for _, working := range settings {
			p := predictorOf(l, working)
			for _, eta := range []float64{-1e6, -800, -700, -350, -40, 0, 40, 350, 700, 800, 1e6} {
				for k := -1; k < len(working); k++ {
					out := evaluate(l, working, k, eta, 4)
					for row, y := range s.y {
						if j := out.at(row).orders(); slices.ContainsFunc(j[:], math.IsNaN) || k < 0 && j[0] > 1e6 {
							t.Fatalf("y=%g η=%g θ=%g k=%d gives %g", y, eta, working, k, j)
						}
					}
				}
				mean := []float64{eta}
				p.Mean(0, mean, mean)
				for row, y := range s.y {
					below, upTo := p.CDF(row, eta)
					if draw := p.Rand(row, eta, rng); !(0 <= below && below <= upTo+1e-9 && upTo <= 1) || math.IsNaN(draw) || math.IsNaN(mean[0]) {
						t.Fatalf("y=%g η=%g θ=%g: CDF %g to %g, draw %g, mean %g", y, eta, working, below, upTo, draw, mean[0])
					}
				}
			}
		}
	})
}

// A row's results must not depend on the batch, on the derivatives asked for, or on earlier hyperparameters.
func TestBatchesAndMissingRows(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, small *Likelihood) {
		y := slices.Repeat(append(slices.Clone(s.y), math.NaN()), 45)
		l := compile(t, s.family(y))
		e, eta := l.NewEvaluator(), constant(0.4, y)
		e.SetHypers(constant(0.1, s.working))
		e.SetHypers(s.working)
		for k := -1; k < len(s.working); k++ {
			want := evaluate(small, s.working, k, 0.4, 4)
			for orders := 1; orders <= 4 && (k < 0 || orders < 4); orders++ {
				const first = 3
				out := newBatch(len(y), orders)
				run := func() {
					if e.SetHypers(s.working); k < 0 {
						e.Eval(first, eta[first:], out)
					} else {
						e.EvalHyper(k, first, eta[first:], out)
					}
				}
				if n := testing.AllocsPerRun(4, run); n > 0 {
					t.Errorf("%g allocations", n)
				}
				for row := first; row < len(y); row++ {
					var expected jet
					if l.Observed[row] {
						expected = want.at(row % (len(s.y) + 1))
					}
					for order := range orders {
						near(t, "a result", out.at(row - first).orders()[order], expected.orders()[order], 1e-11)
					}
					if l.Observed[row] == math.IsNaN(y[row]) || !anyNumber.allows(l.Guess[row]) {
						t.Fatalf("row %d is observed: %t, with the guess %g", row, l.Observed[row], l.Guess[row])
					}
				}
			}
		}
	})
}

func TestSpecDescribesNewRows(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject, l *Likelihood) {
		if s.name == "custom" {
			return
		}
		var spec Spec
		text, err := json.Marshal(l.Spec)
		if err := errors.Join(err, json.Unmarshal(text, &spec)); err != nil {
			t.Fatal(err)
		}
		for _, columns := range []Columns{{}, {Y: []float64{math.NaN()}}, {Y: []float64{math.NaN()}, Trials: []float64{40}, KnownSD: []float64{2}}} {
			family, err := spec.Family(columns)
			if err != nil {
				t.Fatal(err)
			}
			loaded := compile(t, family)
			if !slices.EqualFunc(loaded.Hypers, l.Hypers, func(a, b prior.Hyper) bool { return a.Name == b.Name }) {
				t.Fatalf("the hyperparameters are %v, want %v", loaded.Hypers, l.Hypers)
			}
			if columns.Trials != nil {
				draw := func(l *Likelihood) float64 {
					return predictorOf(l, s.working).Rand(0, 0.3, rand.New(rand.NewPCG(1, 2)))
				}
				near(t, "a draw", draw(loaded), draw(l), 0)
			}
		}
	})
}

func BenchmarkEval(b *testing.B) {
	for _, s := range subjects() {
		rng, eta, y := rand.New(rand.NewPCG(1, 2)), make([]float64, 256), make([]float64, 256)
		p := predictorOf(compile(b, s.family(s.y)), s.working)
		for i := range y {
			eta[i] = rng.NormFloat64()
			y[i] = p.Rand(0, eta[i], rng)
		}
		e := compile(b, s.family(y)).NewEvaluator()
		e.SetHypers(s.working)
		b.Run(s.name, func(b *testing.B) {
			// The fastest of many short runs is little disturbed by other work on the machine.
			fastest := [...]time.Duration{time.Hour, time.Hour, time.Hour, time.Hour, time.Hour}
			batches := [...]Batch{newBatch(256, 1), newBatch(256, 2), newBatch(256, 4), newBatch(256, 3)}
			for b.Loop() {
				for mode := range fastest {
					start := time.Now()
					for range 8 {
						switch {
						case mode < 3:
							e.Eval(0, eta, batches[mode])
						case mode == 4:
							e.SetHypers(s.working)
						case len(s.working) > 0:
							e.EvalHyper(0, 0, eta, batches[mode])
						}
					}
					fastest[mode] = min(fastest[mode], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			for mode, unit := range []string{"1:value-ns/row", "2:slope-ns/row", "3:all-ns/row", "4:hyper-ns/row", "5:set-ns/row"} {
				b.ReportMetric(float64(fastest[mode])/(8*256), unit)
			}
		})
	}
}
