package lgm

import (
	"context"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/system"
)

// coding is how a fitted model turns rows into the designs of its blocks. It is never changed.
type coding struct {
	coefficients []coefficientCoding
	terms        []termCoding
}

type coefficientCoding struct {
	Name    string
	Ones    bool `json:",omitempty"` // it is an intercept
	Partial bool `json:",omitempty"` // it applied to some rows only
	// Shift is taken off the column, and so the nodes of these Intercepts hold Shift times its coefficient.
	Shift      float64 `json:",omitempty"`
	Intercepts []int   `json:",omitempty"`
}

type termCoding struct {
	termTraits
	field *gmrf.Structure
}

// termTraits is what new rows must have in common with those of the fit.
type termTraits struct {
	Name                          string
	Partial, By, Group, Replicate bool     `json:",omitempty"`
	Multipliers                   []string `json:",omitempty"`
}

func (t Term) traits() termTraits {
	traits := termTraits{Name: t.Name, Partial: t.Rows != nil, By: t.By != nil, Group: t.Group != nil, Replicate: t.Replicate != nil}
	for _, m := range t.Multipliers {
		traits.Multipliers = append(traits.Multipliers, m.name())
	}
	return traits
}

// term returns the term of a block, or nil for the coefficients.
func (c coding) term(block int) *termCoding {
	if len(c.coefficients) > 0 {
		block--
	}
	if block < 0 {
		return nil
	}
	return &c.terms[block]
}

// coefficientBlock returns the block of coefficients without its prior and its Design.
func (c coding) coefficientBlock() system.Block {
	coefficients := c.coefficients
	block := system.Block{Name: "fixed", Coefficients: true, Label: func(j int) string { return coefficients[j].Name }}
	if !slices.ContainsFunc(coefficients, func(c coefficientCoding) bool { return c.Shift != 0 }) {
		return block
	}
	effects := csr.NewBuilder(len(coefficients), len(coefficients), 0)
	for j, c := range coefficients {
		for _, intercept := range c.Intercepts {
			effects.Add(intercept, -c.Shift)
		}
		effects.Add(j, 1)
		effects.EndRow()
	}
	block.Values = csr.Transpose(effects.Matrix())
	return block
}

// placement gives a block's part of the linear predictor in new rows: design·x + beyond.Design·w, times each row's
// multiplier if it has one. There x are the block's nodes and w those that the rows add.
type placement struct {
	design *sparse.CSR
	// beyond is nil if the fitted nodes settle all rows. Otherwise the rows of its Design that are not empty are those that
	// lie beyond the fit, and its Given takes the block's Hypers.
	beyond *gmrf.Beyond
	// multiplied has the rows of each of the block's Multipliers.
	multiplied [][]int
}

// place codes n new rows for one block. Their covariates and terms are matched to the fit's by name, and only their data
// are read. One that applied to some rows only may be left out, and so may an intercept of all rows.
func (c coding) place(ctx context.Context, block, n int, fixed []Covariate, terms []Term) (*placement, error) {
	fitted := c.term(block)
	if fitted == nil {
		design, err := c.placeCoefficients(n, fixed)
		return &placement{design: design}, err
	}
	k := slices.IndexFunc(terms, func(t Term) bool { return t.Name == fitted.Name })
	if k < 0 && fitted.Partial {
		return &placement{design: csr.Empty(n, fitted.field.Nodes()), multiplied: make([][]int, len(fitted.Multipliers))}, nil
	} else if k < 0 {
		return nil, fault.Input("lgm: the new rows lack the term %q", fitted.Name)
	}
	p, err := fitted.place(ctx, terms[k], n)
	if err != nil {
		return nil, inTerm(fitted.Name, err)
	}
	return p, nil
}

func (c coding) placeCoefficients(n int, fixed []Covariate) (*sparse.CSR, error) {
	given := make(map[string]Covariate, len(fixed))
	for _, covariate := range fixed {
		given[covariate.Name] = covariate
	}
	columns := make([][]float64, len(c.coefficients))
	for j, fitted := range c.coefficients {
		covariate, ok := given[fitted.Name]
		switch {
		case !ok && fitted.Partial:
			covariate.Rows = []int{}
		case !ok && fitted.Ones:
			covariate = Intercept()
		case !ok:
			return nil, fault.Input("lgm: the new rows lack the covariate %q", fitted.Name)
		}
		delete(given, fitted.Name)
		var err error
		if columns[j], err = covariate.expand(0, n); err != nil {
			return nil, err
		}
	}
	for _, covariate := range fixed {
		if _, unused := given[covariate.Name]; unused {
			return nil, fault.Input("lgm: the fit has no covariate %q", covariate.Name)
		}
	}
	return csr.Mul(byRows(columns, n), c.coefficientBlock().Values), nil
}

func (c *termCoding) place(ctx context.Context, t Term, n int) (*placement, error) {
	at, err := t.locations(n)
	if err != nil {
		return nil, err
	}
	if given := t.traits(); given.By != c.By || t.Design == nil && (given.Group != c.Group || given.Replicate != c.Replicate) {
		return nil, fault.Input("the new rows must have By, Group and Replicate where the fit had them, and only there")
	}
	if _, err := t.plainRows(n); err != nil {
		return nil, err
	}
	p := &placement{multiplied: make([][]int, len(c.Multipliers))}
	for _, m := range t.Multipliers {
		k := slices.Index(c.Multipliers, m.name())
		if k < 0 {
			return nil, fault.Input("the fit has no multiplier %q", m.name())
		}
		p.multiplied[k] = slices.Sorted(slices.Values(m.Rows))
	}
	if t.Design != nil {
		design, err := t.ownDesign(c.field)
		if err != nil {
			return nil, err
		}
		p.design = t.onRows(csr.Mul(design, c.field.Values), n)
		return p, nil
	}
	placed, err := c.field.Place(ctx, at)
	if err != nil {
		return nil, err
	}
	if p.design, p.beyond = t.onRows(placed.Design, n), placed.Beyond; p.beyond != nil {
		p.beyond.Design = t.onRows(p.beyond.Design, n)
	}
	return p, nil
}
