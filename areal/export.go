package areal

import (
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/mesh"
)

// Column is a result with a value for each area or point. NaN and infinities are written as null.
type Column struct {
	Name   string
	Values []float64
}

type feature struct {
	Type       string                     `json:"type"`
	ID         json.RawMessage            `json:"id,omitempty"`
	Properties map[string]json.RawMessage `json:"properties"`
	Geometry   *geometry                  `json:"geometry"`
}

type geometry struct {
	Type        string `json:"type"`
	Coordinates any    `json:"coordinates"` // nested to a depth that follows Type
}

// WriteGeoJSON writes the areas with the properties that they were read with, and one more for each column.
// A column replaces a property of the same name. An area without an id of its own gets its label as id.
func (m *Map) WriteGeoJSON(w io.Writer, columns ...Column) error {
	features := make([]feature, m.Len())
	for i := range features {
		f := &features[i]
		if m.properties != nil {
			f.ID, f.Properties = m.ids[i], maps.Clone(m.properties[i])
		}
		if f.ID == nil {
			f.ID, _ = json.Marshal(m.labels[i])
		}
		if len(m.shapes[i]) > 0 {
			f.Geometry = &geometry{"MultiPolygon", positionsOf(m.shapes[i])}
		}
	}
	return writeFeatures(w, features, m.crs, columns)
}

// WritePoints writes results at points, such as predictions on a grid, as GeoJSON.
func WritePoints(w io.Writer, points []mesh.Point, columns ...Column) error {
	features := make([]feature, len(points))
	for i, p := range points {
		features[i].Geometry = &geometry{"Point", [2]float64{p.X, p.Y}}
	}
	return writeFeatures(w, features, nil, columns)
}

// positionsOf returns closed rings that follow the right-hand rule, as RFC 7946 asks.
func positionsOf(region mesh.Region) [][][][2]float64 {
	polygons := make([][][][2]float64, len(region))
	for i := range region {
		for _, ring := range region[i : i+1].Rings() {
			positions := [][2]float64{}
			for _, p := range slices.Concat(ring, ring[:min(1, len(ring))]) {
				positions = append(positions, [2]float64{p.X, p.Y})
			}
			polygons[i] = append(polygons[i], positions)
		}
	}
	return polygons
}

func writeFeatures(w io.Writer, features []feature, crs json.RawMessage, columns []Column) error {
	for _, column := range columns {
		if len(column.Values) != len(features) {
			return fault.Input("areal: the column %q has %d values for %d features", column.Name, len(column.Values), len(features))
		}
	}
	for i := range features {
		f := &features[i]
		f.Type = "Feature"
		if f.Properties == nil {
			f.Properties = map[string]json.RawMessage{}
		}
		for _, column := range columns {
			f.Properties[column.Name] = nil
			if v := column.Values[i]; special.Finite(v) {
				f.Properties[column.Name], _ = json.Marshal(v)
			}
		}
	}
	return json.NewEncoder(w).Encode(struct {
		Type     string          `json:"type"`
		CRS      json.RawMessage `json:"crs,omitempty"`
		Features []feature       `json:"features"`
	}{"FeatureCollection", crs, features})
}
