package ccd

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Integral is an integrated density. It is never changed, so it is safe for concurrent use.
type Integral struct {
	// Points are the design's points, with weights that sum to one.
	Points []*Point
	// LogMass is the logarithm of the density's integral: for a posterior, the log evidence.
	LogMass float64
	// Error estimates the largest error in a marginal's distribution function; that of LogMass is about twice as large.
	// It is NaN after Integrate.
	Error float64
	// Sample is a weighted sample of the density.
	Sample Sample

	parts       []part    // of the sample, each with one mode
	corrections []float64 // at the sample
	regions     []*region // nil after Importance
	proposal    *proposal // only after Importance
}

type part struct {
	sample *Sample
	share  float64
}

func newIntegral(ctx context.Context, regions []*region, estimate float64) (*Integral, error) {
	const sampleError = 0.003 // of the quasi-random sample and its smoothing
	in := &Integral{Error: math.Hypot(estimate, sampleError), Sample: Sample{Dim: regions[0].sample.Dim}, regions: regions}
	shares := masses(regions)
	for k, r := range regions {
		unknown, err := weighPoints(ctx, r.points, r.places, (*Point).failed, r.inChart(), shares[k])
		if err != nil {
			return nil, err
		}
		in.Error += shares[k] * unknown
		in.Points = append(in.Points, r.points...)
		in.parts, in.corrections = append(in.parts, part{&r.sample, shares[k]}), append(in.corrections, r.corrections...)
		in.Sample.X = append(in.Sample.X, r.sample.X...)
		for _, weight := range r.sample.Weight {
			in.Sample.Weight = append(in.Sample.Weight, shares[k]*weight)
		}
	}
	largest := floats.MaxIdx(shares)
	in.LogMass = regions[largest].logMass - math.Log(shares[largest])
	return in, nil
}

// CorrectionEffect returns by how much the points' corrections changed the probability of any event, and LogMass.
func (in *Integral) CorrectionEffect() (probability, logMass float64) {
	without := slices.Clone(in.corrections)
	for i, weight := range in.Sample.Weight {
		without[i] = math.Log(weight) - without[i]
	}
	logMass = -normalize(without)
	return floats.Distance(without, in.Sample.Weight, 1) / 2, logMass
}

// A proposal comes from a chart's standard normal, or with this chance from one that is wider by a factor.
const wideChance, wideFactor = 0.25, 2.2

// Propose sets x to a draw from a distribution that is near the density and has heavier tails, as an independence
// sampler needs.
func (in *Integral) Propose(x []float64, rng *rand.Rand) {
	if in.proposal != nil {
		in.proposal.drawAt(rng.Float64(), x, rng)
		return
	}
	var room [MaxDim]float64
	z, scale := room[:len(x)], 1.0
	if rng.Float64() < wideChance {
		scale = wideFactor
	}
	for k := range z {
		z[k] = scale * rng.NormFloat64()
	}
	u := rng.Float64()
	at := slices.IndexFunc(in.regions, func(r *region) bool {
		u -= math.Exp(r.logMass - in.LogMass)
		return u < 0
	})
	in.regions[max(at, 0)].chart.place(z, x)
}

// Densities returns, at x, the normalised density of the interpolant and that of Propose. After Importance both are the latter.
func (in *Integral) Densities(x []float64) (interpolated, proposal float64) {
	if in.proposal != nil {
		proposal = in.proposal.density(x)
		return proposal, proposal
	}
	var room [MaxDim]float64
	z, d := room[:len(x)], float64(len(x))
	for _, r := range in.regions {
		logJacobian := r.chart.locate(x, z, nil)
		logDensity, _ := r.at(z)
		interpolated += math.Exp(logDensity - logJacobian - in.LogMass)
		common, square := r.logMass-in.LogMass-logJacobian-d/2*math.Log(2*math.Pi), squaredNorm(z)
		proposal += (1-wideChance)*math.Exp(common-square/2) + wideChance*math.Exp(common-square/(2*wideFactor*wideFactor)-d*math.Log(wideFactor))
	}
	return interpolated, proposal
}
