package report

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pen writes text in one face and colour.
type pen struct {
	face  font.Face
	color Color
}

// pens are the kinds of text in a figure. They are made for each figure, which keeps fonts out of a program's start.
type pens struct{ heading, title, label, tick pen }

func newPens() (*pens, error) {
	regular, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, fmt.Errorf("report: %w", err)
	}
	bold, err := opentype.Parse(liberationsansbold.TTF)
	if err != nil {
		return nil, fmt.Errorf("report: %w", err)
	}
	face := func(outlines *opentype.Font, weight imagefont.Weight, size vg.Length) font.Face {
		return font.Face{Face: outlines, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size}}
	}
	return &pens{
		heading: pen{face(bold, imagefont.WeightBold, 13), Black},
		title:   pen{face(bold, imagefont.WeightBold, 10.5), Black},
		label:   pen{face(regular, imagefont.WeightNormal, 9.5), Black},
		tick:    pen{face(regular, imagefont.WeightNormal, 8.5), tickColor},
	}, nil
}

// Which part of a text stands at the place given for it.
const (
	alignLeft   = 0
	alignCenter = 0.5
	alignRight  = 1
)

func (p pen) width(text string) vg.Length { return p.face.Width(text) }

// fit returns text on one line, without characters that XML forbids, and cut to the given width.
func (p pen) fit(text string, room vg.Length) string {
	const longest = 300
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
	runes := []rune(text)
	if len(runes) <= longest && p.width(text) <= room {
		return text
	}
	runes = runes[:min(len(runes), longest)]
	for len(runes) > 0 && p.width(string(runes)+"…") > room {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}

// write draws text with its middle at the height at.Y.
func (p pen) write(c vg.Canvas, at vg.Point, align vg.Length, text string) {
	if text == "" {
		return
	}
	c.SetColor(p.color)
	c.FillString(p.face, vg.Point{X: at.X - align*p.width(text), Y: at.Y - 0.35*p.face.Font.Size}, text)
}

// writeUpwards draws text turned a quarter to the left, centred on at.
func (p pen) writeUpwards(c vg.Canvas, at vg.Point, text string) {
	c.Push()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	p.write(c, vg.Point{}, alignCenter, text)
	c.Pop()
}
