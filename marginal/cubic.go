package marginal

import "math"

// cubic is a piece of a log density, a polynomial in the distance from lo.
type cubic struct {
	lo, width    float64
	coefficients [4]float64
}

// hermite returns the cubic with the given values and slopes at its ends.
func hermite(lo, width, value, slope, endValue, endSlope float64) cubic {
	secant := (endValue - value) / width
	return cubic{lo, width, [4]float64{value, slope, (3*secant - 2*slope - endSlope) / width, (slope + endSlope - 2*secant) / width / width}}
}

func (c *cubic) at(t float64) float64 {
	k := &c.coefficients
	return k[0] + t*(k[1]+t*(k[2]+t*k[3]))
}

func (c *cubic) slope(t float64) float64 {
	k := &c.coefficients
	return k[1] + t*(2*k[2]+3*t*k[3])
}

func (c *cubic) curvature(t float64) float64 { return 2*c.coefficients[2] + 6*t*c.coefficients[3] }

// part returns the same polynomial over the given width from t on.
func (c *cubic) part(t, width float64) cubic {
	return cubic{c.lo + t, width, [4]float64{c.at(t), c.slope(t), c.curvature(t) / 2, c.coefficients[3]}}
}

// interpolate returns the pieces of the cubic spline whose first and last pieces are parabolas, so that a normal
// density comes out exactly. Its slopes are limited, because a cliff in one tail would otherwise ring through
// to the bulk.
func interpolate(x, y []float64) []cubic {
	n := len(x)
	secants, slopes, upper := make([]float64, n-1), make([]float64, n), make([]float64, n)
	for i := range secants {
		secants[i] = (y[i+1] - y[i]) / (x[i+1] - x[i])
	}
	upper[0], slopes[0] = 1, 2*secants[0]
	for i := 1; i < n-1; i++ {
		before, after := x[i]-x[i-1], x[i+1]-x[i]
		pivot := 2*(before+after) - after*upper[i-1]
		upper[i], slopes[i] = before/pivot, (3*(after*secants[i-1]+before*secants[i])-after*slopes[i-1])/pivot
	}
	slopes[n-1] = (2*secants[n-2] - slopes[n-2]) / (1 - upper[n-2])
	for i := n - 2; i >= 0; i-- {
		slopes[i] -= upper[i] * slopes[i+1]
	}
	for i := 1; i < n-1; i++ {
		slopes[i] = limitSlope(slopes[i], i, x, secants)
	}
	slopes[0], slopes[n-1] = 2*secants[0]-slopes[1], 2*secants[n-2]-slopes[n-2]
	pieces := make([]cubic, n-1)
	for i := range pieces {
		pieces[i] = hermite(x[i], x[i+1]-x[i], y[i], slopes[i], y[i+1], slopes[i+1])
	}
	return pieces
}

// limitSlope keeps the slope at knot i among those of the parabolas through three knots that include it, and near
// the gentlest of them or of the secants (after Dougherty, Edelman and Hyman, 1989).
func limitSlope(slope float64, i int, x, secants []float64) float64 {
	least, most, gentlest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for j := max(i-2, 0); j <= min(i, len(x)-3); j++ {
		parabola := secants[j] + (secants[j+1]-secants[j])/(x[j+2]-x[j])*((x[i]-x[j])+(x[i]-x[j+1]))
		least, most, gentlest = min(least, parabola), max(most, parabola), min(gentlest, math.Abs(parabola))
	}
	bound := max(1.5*gentlest, 3*min(math.Abs(secants[i-1]), math.Abs(secants[i])))
	return min(max(min(max(slope, least), most), -bound), bound)
}
