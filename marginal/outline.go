package marginal

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/special"
)

// method is how a mixture's quantiles are found.
type method int

const (
	byMean      method = iota // it has no spread, or its moments are not numbers
	byNormal                  // it is one normal
	byExpansion               // its components are so alike that its moments decide
	bySearch
)

// farTail is the probability below which a quantile needs the exact distribution function.
const farTail = 0.0005

// outline is a mixture's moments, and what they say about its quantiles.
type outline struct {
	normaliser, mean, sd float64
	skewness             float64 // made attainable
	kurtosis             float64 // beyond that of the skew-normal with the same skewness
	method               method
	table                *table
}

func (o *outline) measure(components []Component) {
	var total, origin, shift, variance, skewness float64
	count := 0
	for i := range components {
		if c := &components[i]; c.Weight != 0 {
			if count++; count == 1 {
				origin = c.Mean
			}
			total += c.Weight
			shift += c.Weight * (c.Mean - origin)
			variance += c.Weight * c.StdDev * c.StdDev
			skewness += c.Weight * c.Skewness
		}
	}
	o.normaliser = 1 / total
	o.mean, variance, skewness = origin+shift*o.normaliser, variance*o.normaliser, skewness*o.normaliser
	if count == 1 && skewness == 0 && variance > 0 {
		o.sd, o.method = math.Sqrt(variance), byNormal
		return
	}
	o.measureShape(components, variance, skewness)
}

// measureShape takes the components' average variance and skewness, and sums the central moments.
func (o *outline) measureShape(components []Component, variance, skewness float64) {
	if o.table == nil {
		o.table = theTable()
	}
	// Work in units of the components' deviation, so that fourth powers stay in range.
	unit := math.Sqrt(variance)
	if unit == 0 {
		unit = 1
	}
	var second, third, fourth, unlike float64
	t, scale, mean := o.table, 1/unit, o.mean
	for i := range components {
		c := &components[i]
		if c.Weight == 0 {
			continue
		}
		u, s, g := (c.Mean-mean)*scale, c.StdDev*scale, attainable(c.Skewness)
		uu, v := u*u, s*s
		cubed := g * v * s
		second += c.Weight * (v + uu)
		third += c.Weight * (cubed + u*(3*v+uu))
		fourth += c.Weight * ((3+t.kurtosisAt(g))*v*v + 4*u*cubed + uu*(6*v+uu))
		distance := math.Abs(v-1) + uu/2 + math.Abs(g-skewness)/2
		unlike += c.Weight * distance * distance * distance
	}
	second *= o.normaliser
	root := math.Sqrt(second)
	if o.sd = unit * root; !special.Finite(o.sd + skewness) {
		o.sd = math.NaN()
	}
	if !(o.sd > 0) {
		o.method = byMean
		return
	}
	if !special.Finite(third + fourth + second*second) { // components so far apart that they are as good as points
		o.skewness, o.kurtosis, o.method = 0, 0, bySearch
		return
	}
	inverse := o.normaliser / (second * second)
	own := third * root * inverse
	o.skewness = attainable(own)
	o.kurtosis = fourth*inverse - 3 - t.kurtosisAt(o.skewness)
	// What the expansion leaves out is of third order in the components' differences. The more skewed they
	// are, the sharper is their short side and the more those count.
	sharpness := 1 + 6*math.Abs(own) + 300*own*own*own*own
	if o.method = bySearch; unlike*o.normaliser*sharpness < 1.5e-3 && own == o.skewness {
		o.method = byExpansion
	}
}

// lookups prepares the components for the table, in the space of dst.
func (o *outline) lookups(dst []lookup, components []Component) []lookup {
	dst = slices.Grow(dst[:0], len(components))
	scale := 1 / o.sd
	for i := range components {
		if c := &components[i]; c.Weight != 0 {
			row, share := rowOf(attainable(c.Skewness))
			rate := cellsPerUnit * o.sd / (c.StdDev + 1e-14*o.sd)
			dst = append(dst, lookup{&o.table.rows[row], &o.table.rows[row+1], c.Weight * o.normaliser, share, (c.Mean - o.mean) * scale, rate})
		}
	}
	return dst
}

// level is a probability, with what is known about its quantiles.
type level struct {
	p, z, byKurtosis float64
	quantiles        [2*middleRow + 1]float64 // of the table's rows, or zero until they are needed
}

func newLevel(p float64) level {
	z := special.NormalQuantile(p)
	l := level{p: p, z: z, byKurtosis: z * (z*z - 3) / 24}
	l.quantiles[middleRow] = z
	return l
}

func (l *level) quantile(t *table, row int) float64 {
	if l.quantiles[row] == 0 && row != middleRow {
		l.quantiles[row] = t.rows[row].quantile(l.p)
	}
	return l.quantiles[row]
}

// quantile takes the skew-normal with the mixture's first three moments, and corrects for the fourth as
// Cornish and Fisher do. That is the answer, or the start of a search.
func (o *outline) quantile(l *level, lookups []lookup) float64 {
	switch o.method {
	case byMean:
		return o.mean + o.sd
	case byNormal:
		return o.mean + o.sd*l.z
	}
	row, share := rowOf(o.skewness)
	x := (1-share)*l.quantile(o.table, row) + share*l.quantile(o.table, row+1)
	if o.method == byExpansion {
		return o.mean + o.sd*(x+o.kurtosis*l.byKurtosis)
	}
	damped := o.kurtosis / (1 + math.Abs(o.kurtosis)/3)
	return o.mean + o.sd*tableQuantile(lookups, l.p, x+damped*l.byKurtosis)
}
