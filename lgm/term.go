package lgm

import (
	"context"
	"slices"
	"time"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/column"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// Term adds a latent field to the linear predictor. Its hyperparameters are reported as "Name.sd" and so on,
// and its values as "Name[label]".
type Term struct {
	Name  string
	Field gmrf.Field

	// One of these says where in the field each row lies. Each field says which it takes.
	Index  []int        // positions among the field's values, from 0
	Labels []string     // groups or areas
	Values []float64    // times, a covariate, or numbers that stand for groups or areas
	Dates  []time.Time  // times, or days that stand for groups
	Points []mesh.Point // places in the plane
	// Design, in their place, has a column for each value of the field, which must know its own size.
	Design *sparse.CSR

	// Slopes are the columns that the coefficients of a gmrf.Slopes field multiply, such as Intercept() and a covariate.
	Slopes []Covariate
	// By multiplies the term in each row, which makes the field a varying coefficient. Nil is 1.
	By []float64
	// Group makes the term the separable product of Field and a second field: see gmrf.Product.
	Group *Group
	// Replicate gives each distinct label an independent copy of the field. The copies share their hyperparameters.
	Replicate []string

	// SumToZero makes the field's values sum to zero. Each row of Constraints has a weight for each value, and makes their
	// weighted sum zero. They hold within each group and replicate.
	SumToZero   bool
	Constraints [][]float64

	// Rows lists the rows of the model, from 0, to which the term applies. Nil is all.
	// The term's other slices, and its Design, have an entry for each of them.
	Rows []int
	// Multipliers let some rows see the term times an estimated number.
	Multipliers []Multiplier
}

// Group is the second field of a separable term, and where in it each row lies.
type Group struct {
	Field gmrf.Field

	// One of these locates the rows, as in a Term.
	Index  []int
	Labels []string
	Values []float64
	Dates  []time.Time
	Points []mesh.Point
}

// Multiplier is an estimated factor with which some rows see a term that they share with others.
type Multiplier struct {
	// Name follows the term's in reports. Empty means "multiplier".
	Name string
	// Rows lists rows of the model, from 0. No row has two multipliers on one term.
	Rows []int
	// Prior is the factor's prior. Nil means normal around 0, with a standard deviation of 2.5 if the rows are in
	// the same units as the term's others.
	Prior prior.Prior
}

// field returns the term's field with its constraints, group and replicates.
func (t Term) field() gmrf.Field {
	field := t.Field
	if t.SumToZero || len(t.Constraints) > 0 {
		field = gmrf.Constrained{Field: field, SumToZero: t.SumToZero, Weights: t.Constraints}
	}
	switch {
	case t.Group != nil && t.Replicate != nil:
		return gmrf.Product{Inner: field, Outer: gmrf.Product{Inner: t.Group.Field, Outer: gmrf.IID{}}}
	case t.Group != nil:
		return gmrf.Product{Inner: field, Outer: t.Group.Field}
	case t.Replicate != nil:
		return gmrf.Product{Inner: field, Outer: gmrf.IID{}}
	}
	return field
}

// locations checks the term's slices against a model of n rows, and returns its locations.
func (t Term) locations(n int) (gmrf.Locations, error) {
	at := gmrf.Locations{Index: t.Index, Labels: t.Labels, Values: t.Values, Dates: t.Dates, Points: t.Points}
	if t.Replicate != nil {
		at.Outer = &gmrf.Locations{Labels: t.Replicate}
	}
	if g := t.Group; g != nil {
		at.Outer = &gmrf.Locations{Index: g.Index, Labels: g.Labels, Values: g.Values, Dates: g.Dates, Points: g.Points, Outer: at.Outer}
	}
	for _, c := range t.Slopes {
		if c.Prior != nil || c.Rows != nil || c.Values == nil && !c.ones {
			return at, fault.Input("its slope %q must have Values, and no Prior or Rows of its own", c.Name)
		}
		at.Covariates = append(at.Covariates, gmrf.Covariate{Name: c.Name, Values: c.Values})
	}
	if err := checkRows(t.Rows, n); err != nil {
		return at, err
	}
	if t.By != nil {
		if err := checkColumn("By", t.By, t.Rows, n); err != nil {
			return at, err
		}
	}
	if t.Rows != nil {
		n = len(t.Rows)
	}
	switch {
	case t.Design != nil && (at.Len() > 0 || t.Replicate != nil):
		return at, fault.Input("a Design takes the place of all locations and replicates: give one or the other")
	case t.Design != nil && csr.Rows(t.Design) != n:
		return at, fault.Input("its Design has %d rows, and needs %d", csr.Rows(t.Design), n)
	case t.Design == nil && at.Len() == 0:
		return at, fault.Input("it needs one of Index, Labels, Values, Dates, Points and Design")
	case t.Design == nil && at.Len() != n:
		return at, fault.Input("it has %d locations for %d rows", at.Len(), n)
	}
	return at, nil
}

// ownDesign returns the term's Design on the field's values.
func (t Term) ownDesign(field *gmrf.Structure) (*sparse.CSR, error) {
	if csr.Width(t.Design) != field.Len() {
		return nil, fault.Input("its Design has %d columns, and the field has %d values", csr.Width(t.Design), field.Len())
	}
	design, err := csr.Clean(t.Design)
	if err != nil {
		return nil, fault.Input("its Design: %w", err)
	}
	return design, nil
}

// onRows applies By to a design, and spreads it over a model of n rows.
func (t Term) onRows(design *sparse.CSR, n int) *sparse.CSR {
	if t.By != nil {
		design = csr.ScaleRows(t.By, design)
	}
	if t.Rows != nil {
		design = csr.Place(design, t.Rows, n)
	}
	return design
}

func (t Term) compile(ctx context.Context, data *responses, config engine.Config) (block system.Block, coding termCoding, err error) {
	at, err := t.locations(data.n)
	if err != nil {
		return block, coding, err
	}
	multipliers, unit, err := t.multipliers(data)
	if err != nil {
		return block, coding, err
	}
	given := gmrf.Data{Locations: at, Unit: unit, Threads: config.Threads, MemoryLimit: config.MemoryLimit}
	if t.Design == nil {
		given.Observed = data.observed(t.Rows)
	}
	if t.By != nil {
		given.Unit /= column.Summarize(t.By, data.observed(t.Rows)).Size()
	}
	field, design, err := gmrf.Compile(ctx, t.field(), given)
	if err == nil && t.Design != nil {
		design, err = t.ownDesign(field)
	}
	if err != nil {
		return block, coding, err
	}
	if field, err = field.Stabilized(ctx); err != nil {
		return block, coding, err
	}
	coding = termCoding{termTraits: t.traits(), field: field}
	block = coding.block()
	block.Design, block.Multipliers = t.onRows(csr.Mul(design, field.Values), data.n), multipliers
	return block, coding, nil
}

// block returns the term's block without its Design and Multipliers.
func (t termCoding) block() system.Block {
	name, f := t.Name, t.field
	block := system.Block{
		Name: name, Hypers: slices.Clone(f.Hypers), Derived: slices.Clone(f.Derived),
		Pattern: f.Pattern, NewPrecision: f.NewPrecision,
		Constraints: f.Constraints, Pins: f.Pins, Flat: f.Flat, Values: f.Values,
		Label: func(value int) string { return name + "[" + f.Label(value) + "]" },
	}
	for k := range block.Hypers {
		block.Hypers[k].Name = name + "." + f.Hypers[k].Name
	}
	for k := range block.Derived {
		block.Derived[k].Name = name + "." + f.Derived[k].Name
	}
	return block
}
