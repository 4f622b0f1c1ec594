package lgm

import (
	"math"
	"reflect"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/likelihood"
)

// ask makes the prediction of n rows, given a way to place them in each block.
func (p *Predictor) ask(n int, family *likelihood.Likelihood, offset []float64, o PredictOptions, place func(block int) (*placement, error)) (*Prediction, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if err := fault.CheckMemory(bytesPerDraw*float64(o.Draws), p.memoryLimit, "take fewer draws"); err != nil {
		return nil, err
	}
	if o.Scale != Link && family.NewPredictor == nil {
		return nil, fault.Input("the family %s cannot describe new responses: give it Mean and Rand, or predict on the link scale", family.Name)
	}
	for _, name := range o.Without {
		if !p.hasTerm(name) && !slices.ContainsFunc(p.coding.coefficients, func(c coefficientCoding) bool { return c.Name == name }) {
			return nil, fault.Input("the fit has no term or covariate %q to leave out", name)
		}
	}
	if o.WithoutOffset {
		offset = nil
	}
	r := &Prediction{query: predict.Query{Field: p.field, Rows: n, Offset: offset, Likelihood: family, Scale: predict.Scale(o.Scale),
		Draws: o.Draws, Seed: o.Seed, Threads: o.Threads}, memoryLimit: p.memoryLimit}
	var next predict.Part
	for k, term := range p.coding.terms {
		part := next
		part.Hypers = len(term.field.Hypers)
		next.FirstNode, next.FirstHyper = part.FirstNode+term.field.Nodes(), part.FirstHyper+part.Hypers+len(term.Multipliers)
		if slices.Contains(o.Without, term.Name) {
			continue
		}
		placed, err := place(k + min(len(p.coding.coefficients), 1))
		if err != nil {
			return nil, err
		}
		part.Design, part.Beyond, part.Multiplied = placed.design, placed.beyond, placed.multiplied
		r.query.Parts, r.terms = append(r.query.Parts, part), append(r.terms, term.Name)
	}
	if len(p.coding.coefficients) > 0 {
		placed, err := place(0)
		if err != nil {
			return nil, err
		}
		next.Design = p.coding.withoutCoefficients(placed.design, o.Without)
		r.query.Parts = append(r.query.Parts, next)
	}
	return r, nil
}

// withoutCoefficients sets the named columns to zero in a design on the coefficients' nodes.
func (c coding) withoutCoefficients(design *sparse.CSR, names []string) *sparse.CSR {
	named := func(c coefficientCoding) bool { return slices.Contains(names, c.Name) }
	if !slices.ContainsFunc(c.coefficients, named) {
		return design
	}
	n := len(c.coefficients)
	unshift := csr.NewBuilder(n, n, n) // its transpose takes the design back to the columns as given
	for j, own := range c.coefficients {
		if !named(own) {
			for _, intercept := range own.Intercepts {
				unshift.Add(intercept, own.Shift)
			}
			unshift.Add(j, 1)
		}
		unshift.EndRow()
	}
	return csr.Mul(csr.Mul(design, csr.Transpose(unshift.Matrix())), c.coefficientBlock().Values)
}

// ofRows returns the number of new rows and their likelihood, which is nil if they have none and the scale needs none.
func (t familyTraits) ofRows(rows Model, scale Scale) (int, *likelihood.Likelihood, error) {
	family := rows.Likelihood
	if family == nil {
		n := rows.countRows()
		switch {
		case scale == Link:
			return n, nil, nil
		case t.Spec == nil || t.Spec.Labels != nil:
			return 0, nil, fault.Input("the new rows need a Likelihood of the family %s, in which NaN may stand for each response", t.Name)
		}
		var err error
		if family, err = t.Spec.Family(likelihood.Columns{Y: slices.Repeat([]float64{math.NaN()}, n)}); err != nil {
			return 0, nil, err
		}
	}
	l, err := family.Compile()
	if err != nil {
		return 0, nil, err
	}
	if given := traitsOf(l); !reflect.DeepEqual(given.Spec, t.Spec) || !slices.Equal(given.Hypers, t.Hypers) {
		return 0, nil, fault.Input("the new rows have the family %s, and the fit had %s", l.Name, t.Name)
	}
	if len(l.Observed) == 0 {
		return 0, nil, fault.Input("there are no rows to predict")
	}
	return len(l.Observed), l, nil
}

// countRows returns the number of rows of a model that has no Likelihood. An intercept alone has one.
func (m Model) countRows() int {
	n := max(len(m.Offset), 1)
	note := func(rows []int, lengths ...int) {
		if len(rows) > 0 {
			lengths = []int{slices.Max(rows) + 1}
		}
		n = max(n, slices.Max(lengths))
	}
	for _, c := range m.Fixed {
		note(c.Rows, len(c.Values))
	}
	for _, t := range m.Terms {
		note(t.Rows, len(t.Index), len(t.Labels), len(t.Values), len(t.Dates), len(t.Points), csr.Rows(t.Design))
	}
	return n
}
