package marginal

import (
	"math"
	"sort"
	"sync"
)

// The table holds the distribution functions of standardised skew-normals, as cubics between even steps of the
// variable, for even steps of the skewness. Between two rows it is linear. It errs by about 10⁻⁴ at the largest
// skewness, and by less elsewhere.
const (
	rowsPerUnit  = 32
	middleRow    = 31 // that of the normal
	cellsPerUnit = 8
	middleCell   = 8 * cellsPerUnit // that which starts at the mean
)

type (
	tableRow [2 * middleCell][4]float64 // coefficients in the position within a cell, from 0 to 1
	table    struct {
		rows     [2*middleRow + 1]tableRow
		kurtosis [2*middleRow + 2]float64
	}
)

var theTable = sync.OnceValue(func() *table {
	t := new(table)
	for k := range middleRow + 1 {
		d, kurtosis := matchMoments(middleCell, cellsPerUnit, float64(k)/rowsPerUnit)
		t.kurtosis[middleRow+k], t.kurtosis[middleRow-k] = kurtosis, kurtosis
		// Integrate the density by the trapezoid rule, with its first end correction from differences.
		var density, cdf [2*middleCell + 3]float64
		for i := range density {
			density[i] = d.prob(float64(i - 1))
		}
		sum := 0.0
		for i := 2; i < len(cdf)-1; i++ {
			sum += (density[i-1] + density[i]) / 2
			cdf[i] = sum - (density[i+1]-density[i-1])/24
		}
		for i := range 2 * middleCell {
			t.rows[middleRow+k][i] = hermite(0, 1, cdf[i+1], density[i+1], cdf[i+2], density[i+2]).coefficients
			if k > 0 {
				t.rows[middleRow-k][2*middleCell-1-i] = hermite(0, 1, 1-cdf[i+2], density[i+2], 1-cdf[i+1], density[i+1]).coefficients
			}
		}
	}
	return t
})

// rowOf returns the row at or below an attainable skewness, and the share of the next one.
func rowOf(skewness float64) (row int, share float64) {
	position := skewness*rowsPerUnit + middleRow
	row = int(position)
	return row, position - float64(row)
}

func (t *table) kurtosisAt(skewness float64) float64 {
	row, share := rowOf(skewness)
	row &= len(t.kurtosis) - 1 // in range even for NaN
	return t.kurtosis[row] + share*(t.kurtosis[(row+1)&(len(t.kurtosis)-1)]-t.kurtosis[row])
}

// quantile inverts one row.
func (r *tableRow) quantile(p float64) float64 {
	i := sort.Search(len(r), func(i int) bool { return r[i][0] > p }) - 1
	c := cubic{coefficients: r[i]}
	t := invert(func(t float64) (value, slope float64) { return c.at(t), c.slope(t) }, p, 0.5, 0, 1)
	return (float64(i-middleCell) + t) / cellsPerUnit
}

// lookup is a component, prepared for the table. It takes the mixture's standardised variable.
type lookup struct {
	lower, upper  *tableRow
	weight, share float64
	mean, rate    float64 // rate is in cells for each unit
}

// tableCDF returns a mixture's distribution function and its first two derivatives.
func tableCDF(lookups []lookup, x float64) (cdf, density, slope float64) {
	for i := range lookups {
		l := &lookups[i]
		position := (x-l.mean)*l.rate + middleCell
		if !(position > 0) {
			continue
		}
		if position >= 2*middleCell {
			cdf += l.weight
			continue
		}
		cell := int(position) & (2*middleCell - 1)
		t, a, b := position-float64(cell), &l.lower[cell], &l.upper[cell]
		c0, c1 := a[0]+l.share*(b[0]-a[0]), a[1]+l.share*(b[1]-a[1])
		c2, c3t := a[2]+l.share*(b[2]-a[2]), t*(a[3]+l.share*(b[3]-a[3]))
		inner := c2 + c3t
		scaled := l.weight * l.rate
		cdf += l.weight * (c0 + t*(c1+t*inner))
		density += scaled * (c1 + t*(2*inner+c3t))
		slope += scaled * l.rate * (inner + 2*c3t)
	}
	return cdf, density, 2 * slope
}

// tableQuantile solves for a standardised mixture's quantile by Halley's method, within a bracket.
func tableQuantile(lookups []lookup, p, x float64) float64 {
	lo, hi := -1.01*math.Sqrt((1-p)/p), 1.01*math.Sqrt(p/(1-p)) // by Cantelli's inequality
	tail, last := min(p, 1-p), math.Inf(1)
	x = min(max(x, lo), hi)
	for range 60 {
		cdf, density, slope := tableCDF(lookups, x)
		miss := math.Abs(p - cdf)
		if miss < 1e-5*tail {
			break
		}
		if cdf < p {
			lo = x
		} else {
			hi = x
		}
		step := (p - cdf) / density
		bend := step * slope / (2 * density)
		next := x + step/(1+min(max(bend, -0.5), 1))
		switch {
		case !(next > lo && next < hi) || miss > 0.7*last:
			next = (lo + hi) / 2
		case miss < 0.2*tail && math.Abs(bend) < 0.08 && isSmallStep(lookups, x, math.Abs(step)):
			return next
		}
		x, last = next, miss
	}
	return x
}

// isSmallStep reports whether a step from x is so short beside the components near x that Halley's method
// needs no other. Its error in one component grows as the cube of the step.
func isSmallStep(lookups []lookup, x, step float64) bool {
	risk := 0.0
	for i := range lookups {
		l := &lookups[i]
		if cells := step * l.rate; math.Abs(x-l.mean)*l.rate < cells+4*cellsPerUnit {
			risk += l.weight * cells * cells * cells
		}
	}
	return risk < 1e-3*cellsPerUnit*cellsPerUnit*cellsPerUnit
}
