package gmrf

import (
	"context"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func (f Matern) onLine(_ context.Context, data Data) (*Structure, error) {
	axis, extent, err := f.layOutLine(data)
	if err != nil {
		return nil, err
	}
	line, err := mesh.NewLine(axis.Knots)
	if err != nil {
		return nil, err
	}
	s := maternStructure(1, line.Mass(), line.Stiffness(), data.allowance())
	s.Name, s.Locate = "matern on "+axis.String(), axis.locate
	s.Hypers = []prior.Hyper{hyper("range", prior.Positive, f.Range, prior.PCRange1D(extent/5, 0.5))}
	s.describe = func() Description { return Description{Kind: "matern", Axis: axis} }
	places, err := axis.places(data.Locations)
	if err != nil {
		return nil, err
	}
	locations, err := line.LocateAll(places)
	if err != nil {
		return nil, err
	}
	s.Notes = lineNotes(line.Coverage(locations))
	return s, nil
}

// layOutLine returns the nodes in one dimension, and the span of the data.
func (f Matern) layOutLine(data Data) (a *Axis, extent float64, err error) {
	switch {
	case data.axis != nil:
		return data.axis, data.axis.span(), nil
	case f.Line != nil && (f.Knots != 0 || f.Line.Len() == 0):
		return nil, 0, fault.Input("give it either a Line from mesh.NewLine or a number of Knots")
	case len(data.Index) > 0 || data.Len() == 0 && f.Line == nil:
		return nil, 0, fault.Input("it needs Points, or Values or Dates for one dimension")
	}
	if err := checkKnots(f.Knots); err != nil {
		return nil, 0, err
	}
	a, places := &Axis{Calendar: f.Calendar}, []float64{0}
	if data.Len() > 0 {
		if a, places, err = (layout{calendar: f.Calendar}).survey(data.Locations); err != nil {
			return nil, 0, err
		}
	}
	extent = places[len(places)-1] - places[0]
	line := f.Line
	if line == nil {
		var options mesh.LineOptions
		if f.Knots > 0 {
			options.MaxEdge = extent / float64(f.Knots-1)
		}
		if line, err = mesh.BuildLine(places, options); err != nil {
			return nil, 0, err
		}
	}
	a.Knots = line.Nodes()
	if a.N = len(a.Knots); extent == 0 {
		extent = a.span()
	}
	return a, extent, nil
}
