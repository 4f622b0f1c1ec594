package gmrf

import (
	"context"
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// AR1 is the stationary series xₜ = ρ xₜ₋₁ + N(0, sd²), with a node at every step from the first time to the last.
// It takes an Index, Values or Dates. It reports sd, rho and marginal_sd = sd/√(1-ρ²).
type AR1 struct {
	// N is the number of times of an Index. Zero means one more than the largest index.
	N int
	// Step is the time from one node to the next. Zero means the data's common step, or one unit of a given Calendar.
	Step float64
	// Calendar is the unit of Dates.
	Calendar Calendar
	// Scale is the prior of the innovations' sd, with the default of IID.
	// MarginalScale, in its place, is the prior of marginal_sd.
	Scale, MarginalScale prior.Prior
	// Rho is the prior of ρ. Nil means uniform between -1 and 1.
	Rho prior.Prior
}

// Compile implements Field.
func (f AR1) Compile(ctx context.Context, data Data) (*Structure, error) {
	general := AR{Order: 1, N: f.N, Step: f.Step, Calendar: f.Calendar, Scale: f.Scale, MarginalScale: f.MarginalScale, PACF: f.Rho}
	return general.compile(data, "ar1", func(int) string { return "rho" })
}

// MaxOrder is the highest order of an AR field.
const MaxOrder = 400

// AR is a stationary autoregression, given by its partial autocorrelations (Barndorff-Nielsen and Schou, 1973).
// It reports sd, pacf[1], pacf[2] and so on, and marginal_sd.
type AR struct {
	// Order is the number of lags. Zero means 1.
	Order int
	// N, Step, Calendar, Scale and MarginalScale are as in AR1.
	N                    int
	Step                 float64
	Calendar             Calendar
	Scale, MarginalScale prior.Prior
	// PACF is the prior of each partial autocorrelation. Nil means uniform between -1 and 1.
	PACF prior.Prior
}

// Compile implements Field.
func (f AR) Compile(ctx context.Context, data Data) (*Structure, error) {
	return f.compile(data, "ar", func(lag int) string { return fmt.Sprintf("pacf[%d]", lag) })
}

func (f AR) compile(data Data, kind string, name func(lag int) string) (*Structure, error) {
	order := max(f.Order, 1)
	if f.Order < 0 {
		return nil, fault.Input("its order is %d, and must be 1 or more", f.Order)
	}
	if order > MaxOrder {
		return nil, &fault.LimitError{What: "lags", Need: float64(order), Limit: MaxOrder, Mend: "use a seasonal or cyclic term for long cycles"}
	}
	if f.Scale != nil && f.MarginalScale != nil {
		return nil, fault.Input("give a prior for sd or for marginal_sd, not for both")
	}
	marginal := f.MarginalScale != nil || data.outer
	if f.MarginalScale != nil {
		f.Scale = f.MarginalScale
	}
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	axis, err := layout{f.N, f.Step, f.Calendar}.grid(data)
	if err != nil {
		return nil, err
	}
	if axis.N < order {
		return nil, fault.Input("an autoregression of order %d needs as many times, and has %d", order, axis.N)
	}
	if err := data.checkMemory(float64(axis.N)*float64(order+1), "there is a node for every step from the first time to the last, so check the times"); err != nil {
		return nil, err
	}
	s, err := axis.lay(kind, func(a *Axis) (*Structure, error) {
		if err := checkEntries(float64(a.N)*float64(order+1), "lower the order"); err != nil {
			return nil, err
		}
		n := a.N
		return &Structure{Pattern: bandPattern(n, order), NewPrecision: func() Precision { return newAutoregression(n, order, marginal) }}, nil
	})
	if err != nil {
		return nil, err
	}
	if s.Derived = arDerived(marginal); marginal {
		sd.Name = "marginal_sd"
	}
	s.Hypers = []prior.Hyper{sd}
	for lag := 1; lag <= order; lag++ {
		s.Hypers = append(s.Hypers, hyper(name(lag), prior.Correlation, f.PACF, prior.Uniform(-1, 1)))
	}
	given := f.MarginalScale != nil
	s.describe = func() Description { return Description{Kind: kind, Axis: axis, Order: order, Marginal: given} }
	return s, nil
}

// arDerived reports the kind of standard deviation that is not the hyperparameter: sd² = marginal_sd² Π(1 - pacf²).
func arDerived(marginal bool) []Derived {
	name, sign := "marginal_", -1.0
	if marginal {
		name, sign = "", 1
	}
	logSD := func(working []float64) float64 {
		sum := working[0]
		for _, w := range working[1:] {
			sum += sign * logSech2(w) / 2
		}
		return sum
	}
	derived := []Derived{{Name: name + "sd", Positive: true, Value: func(w []float64) float64 { return math.Exp(logSD(w)) }}}
	if marginal {
		derived = append(derived, Derived{Name: "prec", Positive: true, Value: func(w []float64) float64 { return math.Exp(-2 * logSD(w)) }})
	}
	return derived
}
