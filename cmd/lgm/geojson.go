package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
)

// geojsonFlag is lgm fit --geojson.
type geojsonFlag struct{ path string }

func (e *geojsonFlag) declare(flags *pflag.FlagSet) {
	flags.StringVar(&e.path, "geojson", "", "write the map of graph= to this `file`, with the terms' values for each area")
}

func (e *geojsonFlag) check(r *fitRun) error { return r.checkTargetOfOneFit("--geojson", e.path) }

func (e *geojsonFlag) after(ctx context.Context, _ *fitRun, f *fitted) (section, error) {
	if e.path == "" {
		return section{}, nil
	}
	var shapes *areal.Map
	var columns []areal.Column
	names := f.posterior.Names(lgm.Latent)
	for _, term := range f.posterior.Terms() {
		own := f.design.Maps[term.Name]
		if own == nil {
			continue
		}
		if shapes != nil && !slices.Equal(shapes.Labels(), own.Labels()) {
			return section{}, usagef("--geojson writes one map, and term %q is on a second", term.Name)
		}
		shapes = own
		// The areas vary fastest, in the map's order, so each run of them is one time or replicate.
		for run := range slices.Chunk(names[term.First:][:term.Len], shapes.Len()) {
			stem := term.Name
			if rest, grouped := strings.CutPrefix(run[0], term.Name+"["+shapes.Label(0)+","); grouped {
				stem += "[" + rest
			}
			var mean, sd, above []float64
			for _, name := range run {
				m, err := f.posterior.Marginal(name)
				if err = cmp.Or(err, ctx.Err()); err != nil {
					return section{}, err
				}
				mean, sd, above = append(mean, m.Mean()), append(sd, m.StdDev()), append(above, 1-m.CDF(0))
			}
			columns = append(columns, areal.Column{Name: stem + ".mean", Values: mean}, areal.Column{Name: stem + ".sd", Values: sd},
				areal.Column{Name: stem + ".above_0", Values: above})
		}
	}
	if shapes == nil {
		return section{}, usagef(`--geojson needs a term on a map, as in bym2(area, graph="areas.geojson", id="GEOID")`)
	}
	return section{}, store.WriteFile(e.path, func(w io.Writer) error { return shapes.WriteGeoJSON(w, columns...) })
}
