package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// maps draws the mean, the deviation and P(> 0) of each slice, on scales that the slices share.
func (f Fit) maps(ctx context.Context, term string, parts []slice) (Figure, error) {
	layer, err := f.mapLayer(term, parts[0])
	if err != nil {
		return Figure{}, err
	}
	var values [3][][]float64
	for _, s := range parts {
		var mean, sd, above []float64
		for _, row := range s.rows {
			m, err := f.Posterior.Marginal(row.Name)
			if err != nil || ctx.Err() != nil {
				return Figure{}, cmp.Or(err, ctx.Err())
			}
			mean, sd, above = append(mean, row.Mean), append(sd, row.StdDev), append(above, 1-m.CDF(0))
		}
		values[0], values[1], values[2] = append(values[0], mean), append(values[1], sd), append(values[2], above)
	}
	colors := [3]Colors{{Diverging: true}, {}, {Max: 1, Diverging: true, Center: 0.5}}
	var shape sketch
	for k := range 2 {
		shown := emptySpan()
		for _, v := range values[k] {
			if shape, err = layer(v, colors[k]).draft(Axis{}); err != nil {
				return Figure{}, err
			}
			shown.add(shape.colors.shown.low)
			shown.add(shape.colors.shown.high)
		}
		colors[k].Min, colors[k].Max = shown.low, shown.high
	}
	figure := Figure{Columns: 3, Width: pageWidth}
	for i, s := range parts {
		for k, what := range [3]string{"mean", "standard deviation", "probability above 0"} {
			figure.Plots = append(figure.Plots, Plot{Title: s.titled(what), Layers: []Layer{layer(values[k][i], colors[k])}})
		}
	}
	tallness := Axis{}.reach(shape.y).width() / Axis{}.reach(shape.x).width() / shape.aspect
	if tallness < 0.5 && len(parts) == 1 {
		figure.Columns = 2
	}
	rows, columns := figure.grid()
	figure.Height = float64(rows) * (48 + (pageWidth/float64(columns)-88)*min(max(tallness, 0.25), 1.5))
	return figure, nil
}

// mapLayer returns a function that puts a slice's values on its mesh or its areas.
func (f Fit) mapLayer(term string, s slice) (func(values []float64, colors Colors) Layer, error) {
	if s.field.Triangles != nil {
		m, err := mesh.New(s.field.Nodes, s.field.Triangles)
		region := f.region(term)
		return func(values []float64, colors Colors) Layer {
			return Surface{Mesh: m, Values: values, Within: region, Colors: colors}
		}, err
	}
	shapes := f.Maps[term]
	places := make([]int, len(s.labels))
	for i, label := range s.labels {
		var found bool
		if places[i], found = shapes.Index(label); !found {
			return nil, fault.Input("report: the map of term %q has no area %q", term, label)
		}
	}
	return func(values []float64, colors Colors) Layer {
		byArea := slices.Repeat([]float64{math.NaN()}, shapes.Len())
		for i, place := range places {
			byArea[place] = values[i]
		}
		return Areas{Map: shapes, Values: byArea, Colors: colors}
	}, nil
}

// points returns the places of a term's rows.
func (f Fit) points(term string) []mesh.Point {
	for _, t := range f.Model.Terms {
		if t.Name == term {
			return t.Points
		}
	}
	return nil
}

// region returns the boundary that a term's mesh was given, or else a ring around its points, or else nil.
func (f Fit) region(term string) mesh.Region {
	for _, t := range f.Model.Terms {
		if field, ok := t.Field.(gmrf.Matern); ok && t.Name == term && field.MeshOptions.Boundary != nil {
			return field.MeshOptions.Boundary
		}
	}
	if points := f.points(term); len(points) > 1 {
		return mesh.Region{{Outer: mesh.Envelope(points, mesh.BoundsOf(points).Side()/25)}}
	}
	return nil
}

// Mesh draws the mesh of a Matérn term under the data's points.
func (f Fit) Mesh(term string) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	for _, t := range f.Posterior.Terms() {
		if field, _ := innermost(t.Field); t.Name == term && field.Triangles != nil {
			m, err := mesh.New(field.Nodes, field.Triangles)
			var data Points
			for _, p := range thin(f.points(term), 3000) {
				data.X, data.Y = append(data.X, p.X), append(data.Y, p.Y)
			}
			data.Size = 1.2
			return Figure{Plots: []Plot{{Title: "mesh", Layers: []Layer{Wireframe{Mesh: m}, data}}}, Width: 420, Height: 380}, err
		}
	}
	return Figure{}, nil
}
