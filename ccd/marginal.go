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

// The quantiles are smoothed at normal scores from -reach to reach, in steps of fine.
const (
	fine  = 0.05
	reach = 3.6
)

// smooth fits a local quadratic, on that many steps to either side, to a function of the score given at steps of fine.
func smooth(raw []float64, at, half int) (value, slope float64) {
	var m0, m2, m4, y0, y1, y2 float64
	for j := -half; j <= half; j++ {
		t, y := float64(j)/float64(half+1), raw[at+j]
		weight := (1 - t*t) * (1 - t*t)
		m0, m2, m4 = m0+weight, m2+weight*t*t, m4+weight*t*t*t*t
		y0, y1, y2 = y0+weight*y, y1+weight*t*y, y2+weight*t*t*y
	}
	return (m4*y0 - m2*y2) / (m0*m4 - m2*m2), y1 / m2 / (fine * float64(half+1))
}

// knots returns points of the log density. As a function of the normal score, the quantiles are nearly straight whatever
// the tails, so they can be smoothed widely; their slope gives the density. The smoothing is the widest that moves no
// probability by more than the sample's noise.
func (q quantiles) knots(noise float64) (x, logDensity []float64) {
	const inner, margin, stride = int(reach / fine), 70, 4
	raw := make([]float64, 2*(inner+margin)+1)
	middle := inner + margin
	for i := -inner; i <= inner; i++ {
		raw[middle+i] = q.atScore(fine * float64(i))
	}
	for _, side := range []int{-1, 1} { // past the sample's reach they go straight on
		end := middle + side*inner
		step := (raw[end] - raw[end-side*16]) / 16
		for i := 1; i <= margin; i++ {
			raw[end+side*i] = raw[end] + step*float64(i)
		}
	}
	floor := 1e-3 * (raw[middle+20] - raw[middle-20])
	for _, half := range []int{30, 20, 13, 8} {
		x, logDensity = x[:0], logDensity[:0]
		moved := 0.0
		for i := -inner - 8*stride; i <= inner+8*stride; i += stride {
			score := fine * float64(i)
			value, slope := smooth(raw, middle+i, min(half+int(score*score), 36)) // wider where the sample is thin
			if slope = max(slope, floor); len(x) > 0 {
				value = max(value, x[len(x)-1]+floor*fine*stride)
			}
			moved = max(moved, math.Abs(value-raw[middle+i])/slope*0.4*math.Exp(-score*score/4))
			x, logDensity = append(x, value), append(logDensity, -score*score/2)
		}
		if moved < noise {
			break
		}
	}
	// The slope between the knots, unlike the local one, integrates to them.
	for i := range x {
		lo, hi := max(i-1, 0), min(i+1, len(x)-1)
		logDensity[i] -= math.Log((x[hi] - x[lo]) / float64(hi-lo))
	}
	return x, logDensity
}

// Marginal returns the distribution of a smooth function of the coordinates that is not constant: a spline, or a blend of one
// for each mode.
func (in *Integral) Marginal(f func(x []float64) float64) (marginal.Marginal, error) {
	var (
		splines []marginal.Marginal
		shares  []float64
	)
	for _, p := range in.parts {
		noise := 0.6 * math.Sqrt(squaredNorm(p.sample.Weight))
		if in.regions != nil { // quasi-random points are several times as even
			noise /= 3
		}
		spline, err := marginal.NewSpline(newQuantiles(p.sample.values(f), p.sample.Weight).knots(min(noise, 0.006)))
		if err != nil {
			return nil, err
		}
		if p.share > 0 {
			splines, shares = append(splines, spline), append(shares, p.share)
		}
	}
	if len(splines) == 1 {
		return splines[0], nil
	}
	return marginal.NewBlend(splines, shares)
}
