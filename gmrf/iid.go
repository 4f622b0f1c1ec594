package gmrf

import (
	"context"
	"fmt"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// IID gives each level of a group an independent N(0, sd²) value.
// It takes any locations but points. Its hyperparameter is sd.
type IID struct {
	// N is the number of levels of an Index. Zero means one more than the largest index.
	N int
	// Levels lists the levels, in the order to which an Index refers.
	// Nil means those of the data, sorted by value if all are numbers, and as text otherwise.
	Levels []string
	// Scale is the prior of sd. Nil means exponential, with P(sd > 3 units) = 0.05.
	Scale prior.Prior
}

// Compile implements Field.
func (f IID) Compile(_ context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	groups, design, err := newLevels(f.N, f.Levels, data.Locations)
	if err != nil {
		return nil, err
	}
	s := independent(groups.n)
	s.Name = fmt.Sprintf("iid on %d levels", groups.n)
	s.Hypers, s.design = []prior.Hyper{sd}, design
	s.Label, s.Locate = groups.label, groups.locate
	s.extend = func(at Locations) (*extension, error) { return addLevels(groups, at) }
	s.describe = func() Description { return Description{Kind: "iid", N: groups.n, Labels: groups.list()} }
	return s, nil
}

func independent(n int) *Structure {
	return &Structure{Pattern: bandPattern(n, 0), NewPrecision: func() Precision { return new(iidPrecision) }, homogeneous: true}
}

// addLevels gives each level of the locations that the groups lack a node of its own.
func addLevels(groups levels, at Locations) (*extension, error) {
	index, unseen := make([]int, at.Len()), map[string]int{}
	for row := range index {
		var known bool
		if index[row], known = groups.lookup(at, row); known {
			continue
		}
		if len(at.Points) > 0 || len(at.Index) > 0 && at.Index[row] < 0 {
			return nil, fault.Input("%s in row %d cannot be a level", at.spell(row), row+1)
		}
		label := at.spell(row)
		if index[row], known = unseen[label]; !known {
			index[row] = groups.n + len(unseen)
			unseen[label] = index[row]
		}
	}
	if len(unseen) == 0 {
		return nil, nil
	}
	n := groups.n + len(unseen)
	larger := independent(n)
	larger.Locate = func(context.Context, Locations) (*sparse.CSR, error) { return csr.Select(index, n), nil }
	return newExtension(larger, csr.Count(groups.n)), nil
}

type iidPrecision struct{ precision float64 }

func (p *iidPrecision) Fill(working, values []float64) (float64, error) {
	p.precision = math.Exp(-2 * working[0])
	for e := range values {
		values[e] = p.precision
	}
	return -2 * float64(len(values)) * working[0], nil
}

func (p *iidPrecision) Pullback(_, adjoint, gradient []float64) {
	sum := 0.0
	for _, a := range adjoint {
		sum += a
	}
	gradient[0] = -float64(len(adjoint)) - 2*p.precision*sum
}
