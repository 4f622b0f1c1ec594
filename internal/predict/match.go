package predict

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/laplace"
)

// mixGroups returns Gaussians for a result that integrated its groups by quadrature, or nil if they do not match it.
//
// What quadrature mends is mostly the weights of the hyperparameters. So expectation propagation at points of their right
// posterior, moved to the right means, often has the right deviations and skewnesses too. It is then far cheaper than draws.
func (f Fit) mixGroups(ctx context.Context) (*Field, error) {
	const tolerance = 0.01 // of a probability, and less than the noise of draws
	points, err := f.points(ctx, false, 60)
	if err != nil {
		return nil, err
	}
	s, kept := f.System, f.thin(points)
	marginals := make([]laplace.Moments, len(kept))
	field, err := f.mix(ctx, kept, marginals)
	if err != nil {
		return nil, err
	}
	for k := range kept {
		kept[k].Moments = marginals[k]
	}
	got, want, width := pool(kept), f.moments(), s.Coefficients()
	squares := 0.0
	for value, sd := range want.StdDev {
		// These are the largest changes in a normal distribution function for each unit of the two moments.
		distance := 0.24*math.Abs(got.StdDev[value]/sd-1) + 0.066*math.Abs(got.Skewness[value]-want.Skewness[value])
		if squares += distance * distance; value < width && !(distance < tolerance) {
			return nil, nil
		}
	}
	if !(squares < tolerance*tolerance*float64(s.Nodes)) {
		return nil, nil
	}
	kernel.Axpy(-1, got.Mean, want.Mean)
	shift := make([]float64, s.Nodes)
	copy(shift, want.Mean[width:])
	f.setCoefficients(shift, want.Mean[:width])
	for _, c := range field.Components {
		kernel.Axpy(1, shift, c.Mean)
	}
	return field, nil
}

// moments returns those of the values after quadrature. The coefficients' come from the integral's sample, as their marginals
// do: a design has too few points for a third moment.
func (f Fit) moments() laplace.Moments {
	r, width := f.Result, f.System.Coefficients()
	all := pool(r.Components)
	if width == 0 {
		return all
	}
	points, none := make([]engine.Component, len(r.Integral.Sample.Weight)), make([]float64, width)
	for i, weight := range r.Integral.Sample.Weight {
		points[i].Weight, points[i].Moments = weight, laplace.Moments{Mean: make([]float64, width), StdDev: none, Skewness: none}
		for k := range width {
			points[i].Mean[k] = r.Coefficient(k, r.Integral.Sample.At(i))
		}
	}
	own := pool(points)
	copy(all.Mean, own.Mean)
	copy(all.StdDev, own.StdDev)
	copy(all.Skewness, own.Skewness)
	return all
}

// pool returns the moments of a mixture.
func pool(components []engine.Component) laplace.Moments {
	n, total := len(components[0].Mean), 0.0
	m := laplace.Moments{Mean: make([]float64, n), StdDev: make([]float64, n), Skewness: make([]float64, n)}
	for _, c := range components {
		total += c.Weight
	}
	for _, c := range components {
		kernel.Axpy(c.Weight/total, c.Mean, m.Mean)
	}
	for _, c := range components {
		for j, sd := range c.StdDev {
			gap := c.Mean[j] - m.Mean[j]
			m.StdDev[j] += c.Weight / total * (sd*sd + gap*gap)
			m.Skewness[j] += c.Weight / total * (c.Skewness[j]*sd*sd*sd + gap*(3*sd*sd+gap*gap))
		}
	}
	for j, variance := range m.StdDev {
		m.StdDev[j] = math.Sqrt(variance)
		m.Skewness[j] /= variance * m.StdDev[j]
	}
	return m
}
