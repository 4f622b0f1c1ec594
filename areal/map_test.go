package areal

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/latentgo/latent/mesh"
)

// Area b meets a along part of an edge, with no corner in common, c meets a at a corner, and d fills a's hole.
const districts = `{"type": "FeatureCollection", "crs": {"type": "name"}, "features": [
{"type": "Feature", "properties": {"GEOID": "01001", "name": "a"}, "geometry": {"type": "Polygon", "coordinates":
	[[[0,0],[4,0],[4,4],[0,4],[0,0]], [[1,1],[2,1],[2,2],[1,1]]]}},
{"type": "Feature", "properties": {"GEOID": 1003.0, "name": "b"}, "geometry": {"type": "MultiPolygon", "coordinates":
	[[[[4.0000001,1,9],[6,1,9],[6,3,9],[4,3,9]]], [[[8,8],[9,8],[9,9]]]]}},
{"type": "Feature", "properties": {"GEOID": "c", "name": "c"}, "geometry": {"type": "GeometryCollection", "geometries":
	[{"type": "Point", "coordinates": [0,0]}, {"type": "Polygon", "coordinates": [[[4,4],[4,5],[5,5],[4,4]]]}]}},
{"type": "Feature", "properties": {"GEOID": "d", "name": "d"}, "geometry": {"type": "Polygon", "coordinates": [[[1,1],[2,1],[2,2],[1,1]]]}},
{"type": "Feature", "properties": {"GEOID": "e", "name": "e"}, "geometry": null}]}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestContiguity(t *testing.T) {
	m := must(ReadGeoJSON(strings.NewReader("\ufeff"+districts), "GEOID"))
	for rule, want := range map[Contiguity]string{
		{}:                 "[01001 1003 c d e] [[1 2 3] [0] [0] [0] []] [4]",
		{Rook: true}:       "[01001 1003 c d e] [[1 3] [0] [] [0] []] [2 4]",
		{Tolerance: 1.001}: "[01001 1003 c d e] [[1 2 3] [0 2] [0 1] [0] []] [4]",
	} {
		g := must(m.Graph(t.Context(), rule))
		if got := fmt.Sprint(g.Labels(), g.Lists(), g.Islands()); got != want {
			t.Errorf("%#v: got %s, want %s", rule, got, want)
		}
	}
}

func TestATurnedChessboardHasTheMovesOfItsRules(t *testing.T) {
	const n = 30
	at := func(i, j int) mesh.Point {
		return mesh.Point{X: 5e5 + 0.8*float64(i) - 0.6*float64(j), Y: 0.6*float64(i) + 0.8*float64(j)}
	}
	var shapes []mesh.Region
	for k := range n * n {
		i, j := k/n, k%n
		shapes = append(shapes, mesh.Region{{Outer: []mesh.Point{at(i, j), at(i+1, j), at(i+1, j+1), at(i, j+1)}}})
	}
	m := must(NewMap(shapes, nil))
	for rule, reach := range map[Contiguity]int{{}: 2, {Rook: true}: 1} {
		for a, got := range must(m.Graph(t.Context(), rule)).Lists() {
			var want []int
			for b := range n * n {
				if di, dj := a/n-b/n, a%n-b%n; a != b && di*di+dj*dj <= reach {
					want = append(want, b)
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%v: square %d has %v, want %v", rule, a, got, want)
			}
		}
	}
	if outline := m.Region().Outline(); len(outline) != 1 || len(outline[0]) != 4*n {
		t.Errorf("the outline is %v", outline)
	}
}

func TestResultsAreExported(t *testing.T) {
	m := must(ReadGeoJSON(strings.NewReader(districts), "GEOID"))
	var file bytes.Buffer
	if err := m.WriteGeoJSON(&file, Column{"risk", []float64{1.5, math.NaN(), 2, 3, 4}}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"crs":{"type":"name"}`, `{"GEOID":"01001","name":"a","risk":1.5}`, `"risk":null`} {
		if !strings.Contains(file.String(), want) {
			t.Errorf("%s is not in %s", want, &file)
		}
	}
	if again := must(ReadGeoJSON(&file, "")); !reflect.DeepEqual(again.Region().Rings(), m.Region().Rings()) || !reflect.DeepEqual(again.labels, m.labels) {
		t.Error("the map has changed")
	}
	wantInputError(t, WritePoints(&file, nil, Column{"risk", []float64{1}}), "1 values for 0")
}

func TestBadGeoJSON(t *testing.T) {
	for _, c := range [][3]string{
		{districts, "geoid", `feature 1 of the GeoJSON file has no property "geoid": its properties are ["GEOID" "name"]`},
		{strings.Replace(districts, `"GEOID": "d"`, `"GEOID": "c"`, 1), "GEOID", `3 and 4 are both labelled "c"`},
		{strings.Replace(districts, `"GEOID": "d"`, `"GEOID": null`, 1), "GEOID", "feature 4"},
		{districts[:200], "", "not GeoJSON"},
		{`{"type": "Topology"}`, "", `"Topology"`},
		{`{"type": "Polygon", "coordinates": [[[0, null]]]}`, "", "two numbers"},
	} {
		_, err := ReadGeoJSON(strings.NewReader(c[0]), c[1])
		wantInputError(t, err, c[2])
	}
}
