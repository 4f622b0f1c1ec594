package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/internal/fault"
)

// svgTexts draws the figure, checks that it is well-formed XML with finite numbers, and returns its texts.
func svgTexts(t *testing.T, f Figure) (texts []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := f.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			for _, a := range token.Attr {
				if a.Name.Local == "d" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("a path is not finite: %s", a.Value)
				}
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `<script>&"$x$`
	plot := Plot{Title: text + "\x00", X: Axis{Label: text}, Layers: []Layer{
		Intervals{Name: text, Labels: []string{text}, Center: []float64{1}, Lower: []float64{0}, Upper: []float64{2}}}}
	texts := svgTexts(t, Figure{Title: text, Plots: []Plot{plot}})
	if got := len(slices.DeleteFunc(texts, func(s string) bool { return strings.TrimSpace(s) != text })); got != 5 {
		t.Errorf("the text appears %d times, want 5", got)
	}
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	for _, v := range [][]float64{{}, {0}, {5, 5}, {math.NaN(), math.Inf(1)}, {-1e300, 1e300}, {1e-320, 2e-320}, {1e9, 1e9 + 1e-6}, {-1, 0, 1}} {
		for _, axis := range []Axis{{}, {Log: true}, {Dates: true}, {Min: 2, Max: 3}, {Names: []string{"a"}}} {
			svgTexts(t, Figure{Plots: []Plot{{X: axis, Y: axis, Layers: []Layer{
				Points{X: v, Y: v}, Line{Y: v, Lower: v, Upper: v}, Histogram{Values: v},
				Intervals{Center: v, Lower: v, Upper: v}, Density{Of: distuv.UnitNormal}, HRule{}, VRule{}}}}})
		}
	}
}

func TestAPointLandsWhereItsValuesSay(t *testing.T) {
	axis := Axis{Min: 1, Max: 100, Log: true}
	var picture bytes.Buffer
	point := Points{X: []float64{2}, Y: []float64{50}, Style: Style{Color: 0xff0000, Size: 20}}
	if err := (Plot{X: axis, Y: axis, Layers: []Layer{point}}).WritePNG(&picture); err != nil {
		t.Fatal(err)
	}
	image, err := png.Decode(&picture)
	if err != nil {
		t.Fatal(err)
	}
	size := image.Bounds().Size()
	if r, g, _, _ := image.At(size.X*19/100, size.Y*17/100).RGBA(); r != 0xffff || g != 0 {
		t.Errorf("the point is not at the top left: red %x, green %x", r, g)
	}
}

func TestDensitiesHaveUnitArea(t *testing.T) {
	for _, axis := range []Axis{{}, {Log: true}} {
		for _, layer := range []Layer{Density{Of: distuv.LogNormal{Sigma: 0.5}}, Histogram{Values: []float64{1, 2, 2, 3, 50}}} {
			s, _ := layer.draft(axis)
			x := slices.Clone(s.x[0])
			for i := range x {
				x[i] = axis.warp(x[i])
			}
			slices.Sort(x)
			if area := integrate.Trapezoidal(x, s.y[len(s.y)-1]); math.Abs(area-1) > 0.003 {
				t.Errorf("%T on %+v has area %v", layer, axis, area)
			}
		}
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, s := range map[string]scale{
		"−0.2 0.0 0.2 0.4":                {shown: span{-0.31, 0.55}},
		"0.01 0.1 1 10 100":               {Axis: Axis{Log: true}, shown: span{-2.2, 2.1}},
		"1970-04 1970-07 1970-10 1971-01": {Axis: Axis{Dates: true}, shown: span{1e6, 3.3e7}},
	} {
		var texts []string
		for _, tick := range s.ticks(4) {
			texts = append(texts, tick.text)
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadPlotsAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot")
	for i, err := range []error{
		Plot{Layers: []Layer{Points{X: []float64{1}}}}.Save(path + ".svg"),
		Plot{Layers: []Layer{nil}}.Save(path + ".png"),
		Plot{}.Save(path + ".gif"),
		Figure{}.WriteSVG(io.Discard),
		Figure{Plots: []Plot{{}}, Width: 1e9}.WritePNG(io.Discard),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("case %d: got %v, want an input error", i, err)
		}
	}
}
