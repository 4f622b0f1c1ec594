package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Custom is a user's own family, given by its log density alone. Derivatives come from finite differences, so a
// row costs seven calls or more. The functions get the hyperparameters on their natural scales, must not keep or
// change them, and may be called concurrently.
type Custom struct {
	Name string
	Y    []float64
	// LogProb returns the log density of a row's response y. It must be smooth in eta and in the hyperparameters.
	// Constants matter only for the evidence and for comparing models. NaN counts as -Inf.
	LogProb func(row int, y, eta float64, hypers []float64) float64
	// Hypers declares the hyperparameters, each with a prior. "obs." is put before their names.
	Hypers []prior.Hyper

	// Guess returns a linear predictor that suits a response. The default is 0.
	Guess func(y float64) float64
	// Unit is the size of a large change of the linear predictor. The default is 1.
	Unit float64

	// Mean, Rand and CDF are optional, and serve prediction and checks as [Predictor]'s methods do.
	// What needs a missing one is NaN.
	Mean func(row int, eta float64, hypers []float64) float64
	Rand func(row int, eta float64, hypers []float64, rng *rand.Rand) float64
	CDF  func(row int, y, eta float64, hypers []float64) (below, upTo float64)
}

// Compile implements Family.
func (f Custom) Compile() (*Likelihood, error) {
	f.Name, f.Unit = cmp.Or(f.Name, "custom"), cmp.Or(f.Unit, 1)
	if f.LogProb == nil || !positive.allows(f.Unit) {
		return nil, fault.Input("family %q needs a LogProb function, and a Unit that is positive", f.Name)
	}
	data, err := readResponses(f.Y, anyNumber)
	if err != nil {
		return nil, err
	}
	m := model{name: f.Name, responses: data, unit: f.Unit, guess: func(int) float64 { return 0 }}
	if f.Guess != nil {
		m.guess = func(row int) float64 { return f.Guess(data.y[row]) }
	}
	for i, h := range f.Hypers {
		if h.Name == "" || slices.ContainsFunc(f.Hypers[:i], func(other prior.Hyper) bool { return other.Name == h.Name }) {
			return nil, fault.Input("family %q: hyperparameter %d is called %q: give each a name of its own", f.Name, i+1, h.Name)
		}
		m.hypers = append(m.hypers, hyper(h.Name, h.Domain, h.Prior, nil))
	}
	l, err := m.compile()
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(l.Guess, func(x float64) bool { return !anyNumber.allows(x) }); row >= 0 {
		return nil, &RowError{Input: "Guess", Row: row + 1, Value: l.Guess[row], Want: anyNumber.want}
	}
	f.Y, f.Hypers = slices.Clone(f.Y), m.hypers
	l.Spec, l.NewPredictor = nil, nil
	l.NewEvaluator = func() Evaluator { return newDifferencer(&f) }
	if f.Mean != nil || f.Rand != nil || f.CDF != nil {
		l.NewPredictor = func() Predictor { return &customPredictor{&f, make([]float64, len(f.Hypers))} }
	}
	return l, nil
}

func (f *Custom) natural(dst, working []float64) {
	for k, h := range f.Hypers {
		dst[k] = h.Domain.Natural(working[k])
	}
}

type customPredictor struct {
	family *Custom
	hypers []float64
}

func (p *customPredictor) SetHypers(working []float64)    { p.family.natural(p.hypers, working) }
func (*customPredictor) MeanForm(int) (MeanForm, float64) { return MeanOther, 0 }

func (p *customPredictor) Mean(first int, eta, dst []float64) {
	if p.family.Mean == nil {
		fill(dst[:len(eta)], math.NaN())
		return
	}
	for i, x := range eta {
		dst[i] = p.family.Mean(first+i, x, p.hypers)
	}
}

func (p *customPredictor) Rand(row int, eta float64, rng *rand.Rand) float64 {
	if p.family.Rand == nil {
		return math.NaN()
	}
	return p.family.Rand(row, eta, p.hypers, rng)
}

func (p *customPredictor) CDF(row int, eta float64) (below, upTo float64) {
	if p.family.CDF == nil || math.IsNaN(p.family.Y[row]) {
		return math.NaN(), math.NaN()
	}
	return p.family.CDF(row, p.family.Y[row], eta, p.hypers)
}
