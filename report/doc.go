// Package report draws plots as SVG or PNG, and writes a fit as one HTML page.
//
// [Fit] draws a posterior: its marginals, terms, maps and checks, one by one or all with [Fit.WriteHTML].
//
// A [Plot] is a pair of axes with layers on them: [Points], [Line], [Band], [Density], [Histogram], [Intervals] and
// rules. Layers take plain slices, choose their own colours, and enter the legend when they have a name. A [Figure]
// sets plots in a grid. Maps are layers too: [Surface], [Cells], [Areas], [Outline] and [Wireframe].
//
//	plot := report.Plot{
//		X: report.Axis{Label: "dose", Log: true},
//		Layers: []report.Layer{
//			report.Line{Name: "fit", X: dose, Y: mean, Lower: lower, Upper: upper},
//			report.Points{Name: "data", X: dose, Y: y},
//		},
//	}
//	err := plot.Save("fit.svg")
//
// Values that an axis cannot show, such as NaN, or zero on a logarithmic axis, are left out.
package report
