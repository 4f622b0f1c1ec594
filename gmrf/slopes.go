package gmrf

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/column"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// MaxSlopes is the largest number of covariates of a Slopes field.
const MaxSlopes = 50

// Slopes gives each level of a group a zero-mean normal vector of coefficients, one for each of the locations'
// Covariates. Its values are labelled "level,covariate". It reports sd[x] for each covariate and cor[x,z] for each pair.
//
// Its hyperparameters are the standard deviations and the canonical partial correlations. From three covariates on, those
// that are not plain correlations are reported too: pcor[x,z] is that of x and z given the covariates before x.
type Slopes struct {
	// N and Levels are as in IID.
	N      int
	Levels []string
	// Scale is the prior of every standard deviation. Nil means the default of IID, divided by the covariate's spread.
	Scale prior.Prior
	// Scales, if it is not nil, has a prior for each covariate. A nil one falls back on Scale.
	Scales []prior.Prior
	// Cor is prior.LKJ for the correlation matrix, or any other prior for each partial correlation. Nil means LKJ(2).
	Cor prior.Prior
}

// Compile implements Field.
func (f Slopes) Compile(ctx context.Context, data Data) (*Structure, error) {
	names := make([]string, len(data.Covariates))
	for c, covariate := range data.Covariates {
		names[c] = covariate.Name
	}
	switch repeat, repeated := firstRepeat(names); {
	case data.outer:
		return nil, fault.Input("random slopes cannot be a group's field: make them the main field")
	case len(names) == 0 || slices.Contains(names, ""):
		return nil, fault.Input("random slopes need covariates, each with a name")
	case repeated:
		return nil, fault.Input("it has two slopes on %q", repeat)
	case len(names) > MaxSlopes:
		return nil, &fault.LimitError{What: "correlated slopes", Need: float64(len(names)), Limit: MaxSlopes, Mend: "use independent terms"}
	case f.Scales != nil && len(f.Scales) != len(names):
		return nil, fault.Input("it has %d Scales for %d covariates", len(f.Scales), len(names))
	}
	groups, err := compile(ctx, IID{N: f.N, Levels: f.Levels}, data)
	if err != nil {
		return nil, err
	}
	vector := &Structure{Pattern: bandPattern(len(names), len(names)), NewPrecision: func() Precision { return newCorrelated(len(names)) }}
	vector.Hypers, vector.Derived = f.hypers(names, data)
	vector.Locate = func(_ context.Context, at Locations) (*sparse.CSR, error) { return covariateRows(names, at) }
	vector.complete()
	both := func(at Locations) (Locations, Locations, error) { return at, at, nil }
	s, err := separable(ctx, vector, groups, both, data.Locations)
	if err != nil {
		return nil, err
	}
	s.takesCovariates = true
	s.Name = fmt.Sprintf("%d correlated effects on %d levels", len(names), groups.Len())
	s.Label = func(v int) string { return groups.Label(v/len(names)) + "," + names[v%len(names)] }
	s.describe = func() Description {
		d := groups.describe()
		d.Kind, d.Covariates = "slopes", slices.Clone(names)
		return d
	}
	return s, nil
}

func (f Slopes) hypers(names []string, data Data) (hypers []prior.Hyper, derived []Derived) {
	for c, spread := range slopeSpreads(data) {
		given := f.Scale
		if f.Scales != nil && f.Scales[c] != nil {
			given = f.Scales[c]
		}
		hypers = append(hypers, hyper("sd["+names[c]+"]", prior.Scale, given, defaultScale(data.unit()/spread)))
	}
	cor := f.Cor
	if cor == nil {
		cor = prior.LKJ(2)
	}
	size := len(names)
	for j := range size {
		// Under LKJ(η) the partial correlations are independent, and those given j covariates are as in a 2×2 LKJ(η + (size-2-j)/2).
		partial := cor
		if eta, ok := prior.AsLKJ(cor); ok && eta > 0 {
			partial = prior.LKJ(eta + float64(size-2-j)/2)
		}
		for i := j + 1; i < size; i++ {
			name := "cor[" + names[j] + "," + names[i] + "]"
			if j > 0 {
				derived = append(derived, Derived{Name: name, Value: func(working []float64) float64 { return correlation(working, size, i, j) }})
				name = "p" + name
			}
			hypers = append(hypers, prior.Hyper{Name: name, Domain: prior.Correlation, Prior: partial})
		}
	}
	return hypers, derived
}

// slopeSpreads returns the size of a typical change in each covariate. A random intercept is the effect where the
// covariates are zero, so it must be free to offset slopes that act far from there.
func slopeSpreads(data Data) []float64 {
	intercept := slices.IndexFunc(data.Covariates, func(c Covariate) bool { return c.Values == nil })
	spreads, distance := ones(len(data.Covariates)), 1.0
	for c, covariate := range data.Covariates {
		if covariate.Values == nil {
			continue
		}
		summary := column.Summarize(covariate.Values, data.Observed)
		if spreads[c] = summary.Size(); intercept >= 0 {
			spreads[c] = summary.Spread()
			distance = math.Hypot(distance, summary.Mean/spreads[c])
		}
	}
	if intercept >= 0 {
		spreads[intercept] = 1 / distance
	}
	return spreads
}

// covariateRows returns the named covariates as the columns of a matrix.
func covariateRows(names []string, at Locations) (*sparse.CSR, error) {
	columns := make([][]float64, len(names))
	for c, name := range names {
		k := slices.IndexFunc(at.Covariates, func(c Covariate) bool { return c.Name == name })
		if k < 0 {
			return nil, fault.Input("it needs the covariate %q of its slopes", name)
		}
		columns[c] = at.Covariates[k].Values
	}
	b := csr.NewBuilder(at.Len(), len(names), at.Len()*len(names))
	for row := range at.Len() {
		for c, values := range columns {
			if values == nil {
				b.Add(c, 1)
			} else {
				b.Add(c, values[row])
			}
		}
		b.EndRow()
	}
	return b.Matrix(), nil
}
