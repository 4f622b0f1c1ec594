package lgm

import (
	"fmt"
	"math"
	"strings"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/prior"
)

// scalar is a parameter that is a function of what the engine integrated or sampled.
type scalar struct {
	name     string
	value    func(at []float64) float64
	marginal marginal.Marginal
	// transform is a hyperparameter's own; it is nil for a precision and for what else is derived.
	transform *prior.Transform
	free      marginal.Marginal // beside a transform that is not fixed
	precision bool
}

// describeScalars gives the posterior its hyperparameters, and the coefficients if the engine integrated those with them.
func (p *Posterior) describeScalars() error {
	hypers, free := p.system.Hypers, 0
	for b, start := range hypers.Start {
		end := len(hypers.All)
		if b+1 < len(hypers.Start) {
			end = hypers.Start[b+1]
		}
		for _, t := range hypers.All[start:end] {
			s, err := p.describeHyper(t, free)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			if s.free != nil {
				free++
			}
			p.addHyper(s, t.HasMoment(-2), t.HasMoment(-4))
		}
		if b == len(p.system.Blocks) {
			break
		}
		for _, derived := range p.system.Blocks[b].Derived {
			s, err := p.describeDerived(derived, start, start+len(p.system.Blocks[b].Hypers))
			if err != nil {
				return fmt.Errorf("%s: %w", derived.Name, err)
			}
			p.addHyper(s, false, false)
		}
	}
	for k := range p.system.Coefficients() {
		if p.result.Coefficient == nil {
			break
		}
		s := scalar{name: p.system.Label(k), value: func(at []float64) float64 { return p.result.Coefficient(k, at) }}
		var err error
		if s.marginal, err = p.result.Marginal(s.value); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		p.coefficients = append(p.coefficients, s)
	}
	return nil
}

func (p *Posterior) describeHyper(t *prior.Transform, free int) (s scalar, err error) {
	s = scalar{name: t.Hyper().Name, transform: t}
	if working, fixed := t.Fixed(); fixed {
		value := t.Hyper().Domain.Natural(working)
		s.value, s.marginal = func([]float64) float64 { return value }, marginal.PointMass(value)
		return s, nil
	}
	s.value = func(at []float64) float64 { return t.Natural(at[free]) }
	if s.free, err = p.result.Marginal(func(at []float64) float64 { return at[free] }); err != nil {
		return s, err
	}
	s.marginal = p.transform(s.free, marginal.Map{Forward: t.Natural, Inverse: t.Free, Slope: t.NaturalSlope, NoMean: !t.HasMoment(1), NoStdDev: !t.HasMoment(2)})
	return s, nil
}

// describeDerived describes a function of the working values from first to before last.
func (p *Posterior) describeDerived(derived gmrf.Derived, first, last int) (s scalar, err error) {
	hypers := p.system.Hypers
	s.name = derived.Name
	s.value = func(at []float64) float64 { return derived.Value(hypers.Working(at[:hypers.Dim()])[first:last]) }
	setting := hypers.NewSetting()
	s.marginal, err = p.result.Marginal(func(at []float64) float64 {
		setting.Set(at[:hypers.Dim()])
		value := derived.Value(setting.Working[first:last])
		if derived.Positive {
			return special.Clamp(math.Log(value), 700)
		}
		return value
	})
	if err == nil && derived.Positive {
		s.marginal = p.transform(s.marginal, marginal.Map{Forward: math.Exp, Inverse: math.Log, Slope: math.Exp, NoMean: true})
	}
	return s, err
}

// addHyper adds a hyperparameter and, if it is a standard deviation, its precision.
func (p *Posterior) addHyper(s scalar, precisionHasMean, precisionHasStdDev bool) {
	p.hypers = append(p.hypers, s)
	stem, index, indexed := strings.Cut(s.name, ".sd[")
	name := stem + ".prec[" + index
	if !indexed {
		if !strings.HasSuffix(stem, ".sd") && !strings.HasSuffix(stem, "_sd") {
			return
		}
		name = strings.TrimSuffix(stem, "sd") + "prec"
	}
	inverseSquare := func(sd float64) float64 { return 1 / (sd * sd) }
	p.hypers = append(p.hypers, scalar{
		name: name, precision: true,
		value: func(at []float64) float64 { return inverseSquare(s.value(at)) },
		marginal: p.transform(s.marginal, marginal.Map{
			Forward: inverseSquare, Inverse: func(precision float64) float64 { return 1 / math.Sqrt(precision) },
			Slope:  func(sd float64) float64 { return -2 / (sd * sd * sd) },
			NoMean: !precisionHasMean, NoStdDev: !precisionHasStdDev,
		}),
	})
}

// transform maps a marginal. Under the engine Mode, its moments follow by the delta method.
func (p *Posterior) transform(m marginal.Marginal, f marginal.Map) marginal.Marginal {
	if point, ok := m.(marginal.PointMass); ok {
		return marginal.PointMass(f.Forward(float64(point)))
	}
	mapped := marginal.Transform(m, f)
	if p.result.Method != engine.ModeMethod {
		return mapped
	}
	return estimate{mapped, f.Forward(m.Mean()), math.Abs(f.Slope(m.Mean())) * m.StdDev()}
}

// estimate is a marginal whose mean and standard deviation are a point estimate and its standard error.
type estimate struct {
	marginal.Marginal
	value, stdErr float64
}

func (e estimate) Mean() float64   { return e.value }
func (e estimate) StdDev() float64 { return e.stdErr }
