package areal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// object is any object of GeoJSON (RFC 7946).
type object struct {
	Type        string
	Features    []object
	Geometry    *object
	Geometries  []object
	Coordinates json.RawMessage
	Properties  map[string]json.RawMessage
	ID, CRS     json.RawMessage
}

// ReadGeoJSON reads a collection of features, one feature, or a bare geometry. Each feature is an area, made of
// polygons, and labelled by its property named id. If id is "", the label is the feature's own id if it has one,
// and otherwise its number from 1.
func ReadGeoJSON(r io.Reader, id string) (*Map, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	var root object
	if err := json.Unmarshal(text, &root); err != nil {
		return nil, fault.Input("areal: the file is not GeoJSON: %w", err)
	}
	features := root.Features
	switch root.Type {
	case "FeatureCollection":
	case "Feature":
		features = []object{root}
	default:
		features = []object{{Geometry: &root}}
	}
	shapes, labels := make([]mesh.Region, len(features)), make([]string, len(features))
	for i, feature := range features {
		if shapes[i], err = feature.Geometry.polygons(); err == nil {
			labels[i], err = feature.label(id, i)
		}
		if err != nil {
			return nil, fault.Input("areal: feature %d of the GeoJSON file %w", i+1, err)
		}
	}
	m, err := NewMap(shapes, labels)
	if err != nil {
		return nil, err
	}
	m.crs = root.CRS
	for _, feature := range features {
		m.properties, m.ids = append(m.properties, feature.Properties), append(m.ids, feature.ID)
	}
	return m, nil
}

func (o object) label(property string, i int) (string, error) {
	raw, found := o.Properties[property]
	if !found && (property == "" || property == "id") {
		raw, found = o.ID, o.ID != nil
	}
	switch {
	case !found && property == "":
		return strconv.Itoa(i + 1), nil
	case !found:
		return "", fmt.Errorf("has no property %q: its properties are %.300s", property, fmt.Sprintf("%q", slices.Sorted(maps.Keys(o.Properties))))
	case raw[0] == '"':
		var label string
		err := json.Unmarshal(raw, &label)
		return label, err
	case raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9':
		// GDAL writes a whole number in a column of reals as 1001.0.
		return strings.TrimSuffix(string(raw), ".0"), nil
	}
	return "", fmt.Errorf("has %.40s as its id %q: a label is a text or a number", raw, property)
}

func (o *object) polygons() (region mesh.Region, err error) {
	if o == nil {
		return nil, nil
	}
	var polygons [][][][]*float64 // pointers, because a null would otherwise be read as 0
	switch o.Type {
	case "Polygon":
		polygons = append(polygons, nil)
		err = json.Unmarshal(o.Coordinates, &polygons[0])
	case "MultiPolygon":
		err = json.Unmarshal(o.Coordinates, &polygons)
	case "GeometryCollection":
		// Repairing or clipping a polygon often leaves stray points and lines beside it.
		for _, part := range o.Geometries {
			if strings.HasSuffix(part.Type, "Point") || strings.HasSuffix(part.Type, "LineString") {
				continue
			}
			if part.Type == o.Type {
				return nil, errors.New("has a collection of geometries within another: flatten it")
			}
			more, err := part.polygons()
			if err != nil {
				return nil, err
			}
			region = append(region, more...)
		}
	default:
		return nil, fmt.Errorf("has the type %.40q: an area is a Polygon or a MultiPolygon", o.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("does not have the coordinates of a %s: %w", o.Type, err)
	}
	for _, positions := range polygons {
		rings := make([][]mesh.Point, len(positions))
		for k := range rings {
			if rings[k], err = ringOf(positions[k]); err != nil {
				return nil, err
			}
		}
		if len(rings) > 0 {
			region = append(region, mesh.Polygon{Outer: rings[0], Holes: rings[1:]})
		}
	}
	return region, nil
}

// ringOf returns the points of a ring, without heights and without the repeat that closes it.
func ringOf(positions [][]*float64) ([]mesh.Point, error) {
	ring := make([]mesh.Point, len(positions))
	for i, position := range positions {
		if len(position) < 2 || position[0] == nil || position[1] == nil {
			return nil, errors.New("has a position without two numbers")
		}
		ring[i] = mesh.Point{X: *position[0], Y: *position[1]}
	}
	if n := len(ring); n > 1 && ring[0] == ring[n-1] {
		ring = ring[:n-1]
	}
	return ring, nil
}
