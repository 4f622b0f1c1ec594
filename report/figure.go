package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/latentgo/latent/internal/fault"
)

// Figure is a grid of plots, filled row by row. A plot without layers leaves its place empty.
type Figure struct {
	Title   string
	Plots   []Plot
	Columns int // by default up to three

	// Width and Height are the size of the whole figure in points, 72 to an inch, from 50 to 10,000.
	// By default they follow the number of plots. A PNG has two pixels to a point.
	Width, Height float64
}

const (
	pixelsPerPoint = 2
	headingRoom    = 26
)

// Save writes the figure to a file whose name ends in .svg or .png.
func (f Figure) Save(path string) error {
	write := f.WriteSVG
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
	case ".png":
		write = f.WritePNG
	default:
		return fault.Input("report: the name %q must end in .svg or .png", path)
	}
	var picture bytes.Buffer
	if err := write(&picture); err != nil {
		return err
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

// WriteSVG writes the figure as SVG.
func (f Figure) WriteSVG(w io.Writer) error {
	size, err := f.size()
	if err != nil {
		return err
	}
	canvas := vgsvg.New(size.X, size.Y)
	if err := f.draw(draw.New(canvas)); err != nil {
		return err
	}
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	// Arial and Helvetica have Liberation Sans's widths. The canvas labels its PNG images as JPEG.
	_, err = strings.NewReplacer(
		`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`,
	).WriteString(w, svg.String())
	return err
}

// WritePNG writes the figure as PNG.
func (f Figure) WritePNG(w io.Writer) error {
	size, err := f.size()
	if err != nil {
		return err
	}
	canvas := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(72*pixelsPerPoint))
	if err := f.draw(draw.New(canvas)); err != nil {
		return err
	}
	_, err = vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

func (f Figure) grid() (rows, columns int) {
	n := len(f.Plots)
	columns = min(n, 3)
	if f.Columns > 0 {
		columns = f.Columns
	} else if n == 4 {
		columns = 2
	}
	return (n-1)/columns + 1, columns
}

func (f Figure) size() (vg.Point, error) {
	if len(f.Plots) == 0 {
		return vg.Point{}, fault.Input("report: the figure has no plots")
	}
	rows, columns := f.grid()
	plotWidth := max(480/math.Sqrt(float64(columns)), 200)
	width, height := cmp.Or(f.Width, math.Round(plotWidth*float64(columns))), math.Round(min(0.75*plotWidth, 320)*float64(rows))
	if f.Title != "" {
		height += headingRoom
	}
	height = cmp.Or(f.Height, height)
	if !(min(width, height) >= 50 && max(width, height) <= 10_000) {
		return vg.Point{}, fault.Input("report: the figure is %g × %g points: each side must be from 50 to 10,000", width, height)
	}
	return vg.Point{X: vg.Length(width), Y: vg.Length(height)}, nil
}

func (f Figure) draw(c draw.Canvas) (err error) {
	defer fault.Recover(&err) // a Distribution may be the user's own
	text, err := newPens()
	if err != nil {
		return err
	}
	c.SetColor(white)
	c.Fill(c.Rectangle.Path())
	if f.Title != "" {
		text.heading.write(c, vg.Point{X: 6, Y: c.Max.Y - 15}, alignLeft, text.heading.fit(f.Title, c.Size().X-12))
		c.Max.Y -= headingRoom
	}
	rows, columns := f.grid()
	tiles := draw.Tiles{Rows: rows, Cols: columns}
	for i, plot := range f.Plots {
		if len(plot.Layers) == 0 {
			continue
		}
		if err := plot.draw(tiles.At(c, i%columns, i/columns), text); err != nil {
			return err
		}
	}
	return nil
}
