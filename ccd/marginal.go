package ccd

import (
	"math"
	"slices"
	"sort"

	"github.com/latentgo/latent/marginal"
)

// quantiles is the quantile function of weighted values.
type quantiles struct {
	values     []float64 // ascending
	cumulative []float64 // the weight below each value, and half its own
}

func newQuantiles(values, weights []float64) quantiles {
	// Sorting plain integers is several times quicker than sorting pairs, and single precision orders well enough.
	keys, center := make([]uint64, len(values)), values[0]
	for i, value := range values {
		bits := math.Float32bits(float32(value - center))
		keys[i] = uint64(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | uint64(i)
	}
	slices.Sort(keys)
	q := quantiles{make([]float64, len(keys)), make([]float64, len(keys))}
	below := 0.0
	for rank, key := range keys {
		i := int32(key)
		q.values[rank], q.cumulative[rank] = values[i], below+weights[i]/2
		below += weights[i]
	}
	return q
}

// atScore returns the quantile at the probability that the standard normal has below the score.
func (q quantiles) atScore(score float64) float64 {
	p := math.Erfc(-score/math.Sqrt2) / 2
	i := sort.SearchFloat64s(q.cumulative, p)
	if i == 0 || i == len(q.values) {
		return q.values[max(i-1, 0)]
	}
	share := (p - q.cumulative[i-1]) / (q.cumulative[i] - q.cumulative[i-1])
	return q.values[i-1] + share*(q.values[i]-q.values[i-1])
}

// knots returns points of the log density. It smooths the quantiles as a function of the normal score, which is
// nearly straight whatever the tails, by local quadratics; their slope gives the density.
func (q quantiles) knots() (x, logDensity []float64) {
	const fine, reach, stride = 0.05, 80, 4 // scores from -4 to 4
	var raw [2*reach + 1]float64
	for i := range raw {
		raw[i] = q.atScore(fine * float64(i-reach))
	}
	floor := 1e-3 * (raw[reach+20] - raw[reach-20])
	var slopes []float64
	for i := 2 * stride; i < len(raw)-2*stride; i += stride {
		score := fine * float64(i-reach)
		half := min(9+int(score*score), i, len(raw)-1-i) // wider where the sample is thin
		var m0, m2, m4, y0, y1, y2 float64
		for j := -half; j <= half; j++ {
			t := float64(j) / float64(half+1)
			weight := (1 - t*t) * (1 - t*t)
			m0, m2, m4 = m0+weight, m2+weight*t*t, m4+weight*t*t*t*t
			y0, y1, y2 = y0+weight*raw[i+j], y1+weight*t*raw[i+j], y2+weight*t*t*raw[i+j]
		}
		value := (m4*y0 - m2*y2) / (m0*m4 - m2*m2)
		if len(x) > 0 {
			value = max(value, x[len(x)-1]+floor*fine*stride)
		}
		x, slopes = append(x, value), append(slopes, max(y1/m2/(fine*float64(half+1)), floor))
	}
	// The slope between the smoothed knots, unlike the local one, integrates to them.
	for i := 1; i < len(x)-1; i++ {
		slopes[i] = (x[i+1] - x[i-1]) / (2 * fine * stride)
	}
	const further = 5 // knots past the sample's reach on each side, on a straight continuation
	last := len(x) - 1
	var wide []float64
	for i := -further; i <= last+further; i++ {
		end := min(max(i, 0), last)
		beyond := 2 * fine * stride * float64(i-end)
		score := fine*stride*(float64(end)-float64(last)/2) + beyond
		wide, logDensity = append(wide, x[end]+beyond*slopes[end]), append(logDensity, -score*score/2-math.Log(slopes[end]))
	}
	return wide, logDensity
}

// Marginal returns the distribution of a smooth function of the coordinates that is not constant.
func (in *Integral) Marginal(f func(x []float64) float64) (*marginal.Spline, error) {
	var parts []*marginal.Spline
	var all []float64
	for _, p := range in.parts {
		x, logDensity := newQuantiles(p.sample.values(f), p.sample.Weight).knots()
		part, err := marginal.NewSpline(x, logDensity)
		if err != nil || len(in.parts) == 1 {
			return part, err
		}
		parts, all = append(parts, part), append(all, x...)
	}
	slices.Sort(all)
	var x, logDensity []float64
	for i, at := range all {
		// Knots of different regions that nearly coincide would make the spline swing.
		if i > 0 && i < len(all)-1 && at-x[len(x)-1] < (all[i+1]-at)/3 {
			continue
		}
		density := 1e-12 / (all[len(all)-1] - all[0])
		for k, part := range parts {
			density += in.parts[k].share * part.Prob(at)
		}
		x, logDensity = append(x, at), append(logDensity, math.Log(density))
	}
	return marginal.NewSpline(x, logDensity)
}
