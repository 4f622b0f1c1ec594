package areal

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// Map holds the shapes of labelled areas. It is immutable, and safe for concurrent use.
type Map struct {
	labelled
	shapes     []mesh.Region
	properties []map[string]json.RawMessage // of each area, as the file had them
	ids        []json.RawMessage
	crs        json.RawMessage
}

// NewMap returns the map of the given shapes, which it copies. If labels is nil, they are "1", "2" and so on.
func NewMap(shapes []mesh.Region, labels []string) (*Map, error) {
	if len(shapes) == 0 {
		return nil, fault.Input("areal: the map has no areas")
	}
	if err := checkSize(len(shapes), 0); err != nil {
		return nil, err
	}
	m := &Map{}
	if err := m.setLabels(len(shapes), labels); err != nil {
		return nil, err
	}
	for i, shape := range shapes {
		for _, p := range slices.Concat(shape.Rings()...) {
			if !(math.Abs(p.X) <= mesh.MaxCoordinate && math.Abs(p.Y) <= mesh.MaxCoordinate) {
				return nil, fault.Input("areal: area %q has a corner at %v: coordinates must be numbers within ±%g", m.labels[i], p, mesh.MaxCoordinate)
			}
		}
		m.shapes = append(m.shapes, cloneRegion(shape))
	}
	return m, nil
}

func cloneRegion(region mesh.Region) mesh.Region {
	clone := make(mesh.Region, len(region))
	for i, polygon := range region {
		clone[i].Outer = slices.Clone(polygon.Outer)
		for _, hole := range polygon.Holes {
			clone[i].Holes = append(clone[i].Holes, slices.Clone(hole))
		}
	}
	return clone
}

// Shape returns a copy of the polygons of area i.
func (m *Map) Shape(i int) mesh.Region { return cloneRegion(m.shapes[i]) }

// Region returns all the areas as one region, which can be a mesh's boundary.
func (m *Map) Region() mesh.Region { return cloneRegion(slices.Concat(m.shapes...)) }
