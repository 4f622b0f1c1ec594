package gmrf

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// Locations say where in a field each row of the data lies. At most one of the first five is set.
type Locations struct {
	Index  []int        // positions among the field's values, from 0
	Labels []string     // groups or areas
	Values []float64    // times, a covariate, or numbers that stand for groups or areas
	Dates  []time.Time  // times, or days that stand for groups
	Points []mesh.Point // places in the plane

	// Covariates are the columns that the coefficients of Slopes multiply.
	Covariates []Covariate
	// Outer locates the same rows in the Outer field of a Product.
	Outer *Locations
}

// Covariate is a named column. Nil values are a column of ones.
type Covariate struct {
	Name   string
	Values []float64
}

// Len returns the number of rows.
func (l Locations) Len() int {
	return max(len(l.Index), len(l.Labels), len(l.Values), len(l.Dates), len(l.Points))
}

func (l Locations) check() error {
	n := l.Len()
	if len(l.Index)+len(l.Labels)+len(l.Values)+len(l.Dates)+len(l.Points) != n {
		return fault.Input("give only one of Index, Labels, Values, Dates and Points")
	}
	if row := slices.Index(l.Labels, ""); row >= 0 {
		return fault.Input("the label in row %d is empty", row+1)
	}
	if row := slices.IndexFunc(l.Dates, time.Time.IsZero); row >= 0 {
		return fault.Input("the date in row %d is missing", row+1)
	}
	if row := slices.IndexFunc(l.Values, unusable); row >= 0 {
		return fault.Input("the value in row %d is %v: fill it in or drop the row", row+1, l.Values[row])
	}
	for row, p := range l.Points {
		if unusable(p.X) || unusable(p.Y) {
			return fault.Input("the point in row %d is %v: fill it in or drop the row", row+1, p)
		}
	}
	for _, c := range l.Covariates {
		if c.Values != nil && len(c.Values) != n {
			return fault.Input("covariate %q has %d values for %d rows", c.Name, len(c.Values), n)
		}
		if row := slices.IndexFunc(c.Values, unusable); row >= 0 {
			return fault.Input("covariate %q is %v in row %d: fill it in or drop the row", c.Name, c.Values[row], row+1)
		}
	}
	if l.Outer == nil {
		return nil
	}
	if l.Outer.Len() != n {
		return fault.Input("it has %d locations, and its group or replicate has %d", n, l.Outer.Len())
	}
	return l.Outer.check()
}

// unusable reports NaN, and numbers so large that their squares would overflow.
func unusable(x float64) bool { return !(math.Abs(x) <= 1e100) }

// kind names the slice that is set.
func (l Locations) kind() string {
	switch {
	case len(l.Index) > 0:
		return "an Index"
	case len(l.Labels) > 0:
		return "text labels"
	case len(l.Values) > 0:
		return "numbers"
	case len(l.Dates) > 0:
		return "dates"
	}
	return "points"
}

// spell returns the location of a row as a label.
func (l Locations) spell(row int) string {
	switch {
	case len(l.Index) > 0:
		return strconv.Itoa(l.Index[row])
	case len(l.Labels) > 0:
		return l.Labels[row]
	case len(l.Values) > 0:
		return spellNumber(l.Values[row])
	case len(l.Dates) > 0:
		return spellDate(l.Dates[row])
	}
	return l.Points[row].String()
}

func spellNumber(x float64) string {
	if x == 0 {
		return "0" // not -0
	}
	if math.Abs(x) < 1e-6 || math.Abs(x) >= 1e21 {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func spellDate(t time.Time) string {
	if clockOf(t) == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05.999999999")
}

// selectIndex returns the design of an Index among n values.
func (l Locations) selectIndex(n int) (*sparse.CSR, error) {
	if len(l.Index) != l.Len() {
		return nil, fault.Input("this field takes an Index, not %s", l.kind())
	}
	for row, i := range l.Index {
		if i < 0 || i >= n {
			return nil, fault.Input("index %d in row %d is not among the field's %d values, which count from 0", i, row+1, n)
		}
	}
	return csr.Select(slices.Clone(l.Index), n), nil
}

// sizeOfIndex returns n, or if that is 0, the size that the Index implies.
func (l Locations) sizeOfIndex(n int) (int, error) {
	if n < 0 || n == 0 && len(l.Index) == 0 {
		return 0, fault.Input("it needs locations, or a size N above zero")
	}
	size := float64(n)
	if n == 0 {
		size = max(float64(slices.Max(l.Index))+1, 1)
	}
	return int(size), checkNodes(size, "an Index counts from 0 and makes a node for each number: pass codes as Values or Labels")
}
