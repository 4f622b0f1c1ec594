package report

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/mesh"
)

// Each layer shows a square whose top half is high and whose bottom half is low.
func TestMapsAreTheRightWayUp(t *testing.T) {
	half := func(y float64) mesh.Region {
		return mesh.Region{mesh.Box{Min: mesh.Point{Y: y}, Max: mesh.Point{X: 2, Y: y + 1}}.Polygon()}
	}
	m := must(mesh.New([]mesh.Point{{}, {X: 2}, {X: 2, Y: 2}, {Y: 2}}, [][3]int{{0, 1, 2}, {0, 2, 3}}))
	colors := Colors{Diverging: true}
	for _, layer := range []Layer{
		Surface{Mesh: m, Values: []float64{-1, -1, 1, 1}, Colors: colors},
		Cells{X: []float64{0, 1, 0, 1}, Y: []float64{1, 1, 0, 0}, Values: []float64{1, 1, -1, -1}, Colors: colors},
		Areas{Map: must(areal.NewMap([]mesh.Region{half(0), half(1)}, nil)), Values: []float64{-1, 1}, Colors: colors},
	} {
		var file bytes.Buffer
		figure := Figure{Plots: []Plot{{Layers: []Layer{layer, Wireframe{Mesh: m}, Outline{Region: half(0)}}}}, Width: 240, Height: 200}
		figure.Plots[0].X = Axis{Min: 0, Max: 1.5}
		figure.Plots[0].Y = Axis{Min: 0, Max: 1.5}
		if err := figure.WritePNG(&file); err != nil {
			t.Fatal(err)
		}
		picture := must(png.Decode(&file))
		topRed, _, topBlue, _ := picture.At(140, 40).RGBA()
		bottomRed, _, bottomBlue, _ := picture.At(240, 300).RGBA()
		if topRed <= topBlue || bottomRed >= bottomBlue {
			t.Errorf("%T: the top is not red over a blue bottom", layer)
		}
	}
}
