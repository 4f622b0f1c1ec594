package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportAndGeoJSONOfAMap(t *testing.T) {
	t.Chdir(t.TempDir())
	var features []string
	for i, name := range []string{"west", "<b>", "east"} {
		features = append(features, fmt.Sprintf(`{"type":"Feature","properties":{"name":%q},"geometry":{"type":"Polygon","coordinates":[[[%d,0],[%d,0],[%[3]d,1],[%[2]d,1]]]}}`, name, i, i+1))
	}
	if err := os.WriteFile("map.geojson", []byte(`{"type":"FeatureCollection","features":[`+strings.Join(features, ",")+`]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const data = "y,area\n50,east\n2,west\n10,<b>\n"
	fit := []string{"fit", "--family", "poisson", "--formula", `y ~ besag(area, graph="map.geojson", id="name")`}
	if r := runLGM(t, data, append(fit, "--report", "fit.html", "--geojson", "out.geojson")...); r.code != 0 {
		t.Fatal(r.err)
	}
	if page, _ := os.ReadFile("fit.html"); !strings.Contains(string(page), "probability above 0") || strings.Contains(string(page), "<b>") {
		t.Error("the page lacks the map, or holds a label as markup")
	}
	var out struct {
		Features []struct {
			Properties struct {
				Name string
				Mean float64 `json:"area.mean"`
			}
		}
	}
	file, _ := os.ReadFile("out.geojson")
	if err := json.Unmarshal(file, &out); err != nil || len(out.Features) != 3 || out.Features[0].Properties.Mean > -0.5 || out.Features[2].Properties.Mean < 0.5 {
		t.Errorf("got %v and %s", err, file)
	}
	for _, flags := range [][]string{{"--report", "fit.html", "--by", "area"}, {"--report", filepath.Join("missing", "fit.html")}} {
		if r := runLGM(t, data, append(fit, flags...)...); r.code == 0 {
			t.Errorf("%v was accepted", flags)
		}
	}
}
