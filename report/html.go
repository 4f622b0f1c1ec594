package report

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"strings"
)

// pageWidth is the width of the page's column, in points.
const pageWidth = 720

// page collects HTML, and keeps the first error. It spares every program that draws the start-up and size of html/template.
type page struct {
	bytes.Buffer
	err error
}

// add appends markup, in which each %s takes a text that is escaped.
func (p *page) add(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(strings.ToValidUTF8(text, "\uFFFD"))
	}
	fmt.Fprintf(p, markup+"\n", escaped...)
}

// section appends a heading, a line on how to read it, and a figure, unless that has no plots.
func (p *page) section(heading, hint string) func(Figure, error) {
	return func(figure Figure, err error) {
		if len(figure.Plots) > 0 {
			p.add(`<h2>%s</h2><p class="hint">%s</p>`, heading, hint)
		}
		p.figure(figure, err)
	}
}

func (p *page) figure(figure Figure, err error) {
	if p.err = cmp.Or(p.err, err); p.err != nil || len(figure.Plots) == 0 {
		return
	}
	if figure.Width == 0 {
		figure.Columns = 3
		if n := len(figure.Plots); n == 4 || n > 6 {
			figure.Columns = 4
		}
		rows, _ := figure.grid()
		figure.Width, figure.Height = pageWidth, 160*float64(rows)
	}
	var svg strings.Builder
	if p.err = figure.WriteSVG(&svg); p.err == nil {
		_, drawing, _ := strings.Cut(svg.String(), "<svg")
		p.WriteString("<figure><svg" + drawing + "</figure>\n")
	}
}

func (p *page) table(head []string, rows [][]string) {
	p.add(`<div class="table"><table><tr>`+strings.Repeat("<th>%s</th>", len(head))+"</tr>", head...)
	for _, row := range rows {
		p.add("<tr>"+strings.Repeat("<td>%s</td>", len(row))+"</tr>", row...)
	}
	p.add("</table></div>")
}
