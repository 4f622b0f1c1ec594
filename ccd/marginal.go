package ccd

import (
	"math"
	"slices"
	"sort"

	"github.com/latentgo/latent/internal/special"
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
	p := special.NormalCDF(score)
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
func smooth(raw []float64, at, half int) float64 {
	var m0, m2, m4, y0, y2 float64
	for j := -half; j <= half; j++ {
		t, y := float64(j)/float64(half+1), raw[at+j]
		weight := (1 - t*t) * (1 - t*t)
		m0, m2, m4 = m0+weight, m2+weight*t*t, m4+weight*t*t*t*t
		y0, y2 = y0+weight*y, y2+weight*t*t*y
	}
	return (m4*y0 - m2*y2) / (m0*m4 - m2*m2)
}

// The quantiles are tabulated at inner steps on each side of the median, and continued by a margin.
const inner, margin = int(reach / fine), 70

// table returns the quantiles at the scores. Past the sample's reach they go straight on.
func (q quantiles) table() []float64 {
	const middle = inner + margin
	raw := make([]float64, 2*middle+1)
	for i := -inner; i <= inner; i++ {
		raw[middle+i] = q.atScore(fine * float64(i))
	}
	for _, side := range []int{-1, 1} {
		end := middle + side*inner
		step := (raw[end] - raw[end-side*16]) / 16
		for i := 1; i <= margin; i++ {
			raw[end+side*i] = raw[end] + step*float64(i)
		}
	}
	return raw
}

// splineOf smooths a table of quantiles, and takes the density from their slope at every so many scores.
func splineOf(raw []float64, half, stride int) (*marginal.Spline, error) {
	const middle = inner + margin
	least := 1e-3 * fine * float64(stride) * (raw[middle+20] - raw[middle-20])
	var x, logDensity []float64
	for i := -inner - 32; i <= inner+32; i += stride {
		score := fine * float64(i)
		value := smooth(raw, middle+i, min(half+int(score*score), 36)) // wider where the sample is thin
		if len(x) > 0 {
			value = max(value, x[len(x)-1]+least)
		}
		x, logDensity = append(x, value), append(logDensity, -score*score/2)
	}
	for i := range x {
		lo, hi := max(i-1, 0), min(i+1, len(x)-1)
		logDensity[i] -= math.Log((x[hi] - x[lo]) / float64(hi-lo))
	}
	return marginal.NewSpline(x, logDensity)
}

// fit returns the smoothest spline that moves no probability by more than the sample's noise, or else the nearest. As a function
// of the normal score, quantiles are nearly straight whatever the tails, so they can mostly be smoothed widely.
func (q quantiles) fit(noise float64) (best *marginal.Spline, err error) {
	raw, least := q.table(), math.Inf(1)
	for _, try := range []struct{ half, stride int }{{30, 4}, {20, 4}, {13, 4}, {8, 2}, {4, 2}, {2, 1}} {
		spline, err := splineOf(raw, try.half, try.stride)
		if err != nil {
			return nil, err
		}
		moved := 0.0
		for i := -inner + 12; i <= inner-12; i += 2 {
			score := fine * float64(i)
			gap := spline.CDF(raw[inner+margin+i]) - special.NormalCDF(score)
			moved = max(moved, math.Abs(gap)*math.Exp(score*score/5)) // the noise is less in the tails
		}
		if best == nil || moved < 0.7*least {
			best, least = spline, moved
		}
		if least < noise {
			break
		}
	}
	return best, nil
}

// Marginal returns the distribution of a smooth function of the coordinates that is not constant: a spline, or a blend of one
// for each mode.
func (in *Integral) Marginal(f func(x []float64) float64) (marginal.Marginal, error) {
	var (
		splines []marginal.Marginal
		shares  []float64
	)
	for _, p := range in.parts {
		noise := min(0.7*math.Sqrt(squaredNorm(p.sample.Weight)), 0.01)
		if in.regions != nil { // quasi-random points are more even, above all in few dimensions
			noise = 0.18 * float64(min(p.sample.Dim, 4)) * math.Sqrt(squaredNorm(p.sample.Weight))
			if p.sample.Dim == 1 {
				noise /= 5
			}
		}
		spline, err := newQuantiles(p.sample.values(f), p.sample.Weight).fit(noise)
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
