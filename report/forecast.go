package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/lgm"
)

// Forecast draws the data along the model's first term in time or on a covariate, over the band of 95% of the
// data that the fit simulates. Rows without a response, such as future ones, are marked as predicted. It needs the Model.
func (f Fit) Forecast(ctx context.Context) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	y := f.responses()
	ft, axis := f.course(y)
	if ft == nil {
		return Figure{}, nil
	}
	if err := f.simulate(ctx, y, ft); err != nil {
		return Figure{}, err
	}
	return f.forecast(ft, axis), nil
}

// course returns the mean response along the model's time, or nil if it has none.
func (f Fit) course(y []float64) (*feature, Axis) {
	x, axis := f.timeOf(len(y))
	if x == nil {
		return nil, axis
	}
	return meanAlong(x, y, 1000), axis
}

// forecast draws a course that has been simulated.
func (f Fit) forecast(ft *feature, axis Axis) Figure {
	plot := Plot{X: axis, Y: Axis{Label: cmp.Or(f.Response, "response")}, Layers: ft.layers()}
	if slices.ContainsFunc(ft.observed, math.IsNaN) {
		// Each predicted stretch starts from the fitted places beside it, and takes over their band.
		fitted, predicted := plot.Layers[0].(Line), plot.Layers[0].(Line)
		fitted.X, predicted.X, predicted.Name = slices.Clone(ft.x), slices.Clone(ft.x), "predicted"
		for i, observed := range ft.observed {
			if math.IsNaN(observed) {
				fitted.X[i] = math.NaN()
			} else if !slices.ContainsFunc(ft.observed[max(i-1, 0):min(i+2, len(ft.x))], math.IsNaN) {
				predicted.X[i] = math.NaN()
			}
		}
		plot.Layers = []Layer{fitted, predicted, plot.Layers[1]}
	}
	return Figure{Plots: []Plot{plot}, Width: pageWidth, Height: 260}
}

// timeOf returns each row's place along the first term that has an axis and covers all rows.
// It prefers one that is not a cycle.
func (f Fit) timeOf(rows int) (x []float64, axis Axis) {
	for _, cyclic := range []bool{false, true} {
		for _, info := range f.Posterior.Terms() {
			k := slices.IndexFunc(f.Model.Terms, func(t lgm.Term) bool { return t.Name == info.Name && t.Rows == nil })
			if k < 0 {
				continue
			}
			t := f.Model.Terms[k]
			field, outer := innermost(info.Field)
			at, label := lgm.Group{Index: t.Index, Values: t.Values, Dates: t.Dates}, t.Name
			if field.Axis == nil && t.Group != nil {
				field, at, label = outer, *t.Group, "group of "+t.Name
			}
			if field.Axis == nil || (field.Axis.Period > 0) != cyclic {
				continue
			}
			x = slices.Clone(at.Values)
			for _, i := range at.Index {
				x = append(x, float64(i))
			}
			for _, date := range at.Dates {
				x = append(x, float64(date.Unix()))
			}
			if len(x) == rows && rows > 0 {
				return x, Axis{Label: label, Dates: at.Dates != nil}
			}
		}
	}
	return nil, Axis{}
}
