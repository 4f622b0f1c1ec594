package main

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// csvWriter writes one table. After lead it puts a column of keys first, and writes only the first header.
type csvWriter struct {
	out          *csv.Writer
	record       []string
	keyName, key string
	headed       bool
}

func newCSVWriter(w io.Writer) *csvWriter { return &csvWriter{out: csv.NewWriter(w)} }

func (w *csvWriter) lead(name, key string) { w.keyName, w.key = name, key }

func (w *csvWriter) header(names ...string) {
	if w.headed {
		return
	}
	key := w.key
	w.key, w.headed = w.keyName, true
	w.text(names...)
	w.endRow()
	w.key = key
}

// text adds cells of text. An apostrophe goes before any that a spreadsheet would run as a formula.
func (w *csvWriter) text(cells ...string) {
	for _, cell := range cells {
		w.record = append(w.record, inert(cell))
	}
}

func inert(cell string) string {
	if start := strings.TrimLeft(cell, " "); start == "" || !strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil && strings.Trim(cell, "+-.0123456789") == "" {
		return cell
	}
	return "'" + cell
}

// number adds cells of numbers. One that is not finite is empty.
func (w *csvWriter) number(values ...float64) {
	for _, x := range values {
		w.record = append(w.record, string(appendNumber(make([]byte, 0, 32), x, "")))
	}
}

func (w *csvWriter) endRow() {
	if w.keyName != "" {
		w.record = append([]string{inert(w.key)}, w.record...)
	}
	w.out.Write(w.record) // an error stays in out until its last flush
	w.record = w.record[:0]
}

// quantileNames heads the columns of quantiles: q0.025 and so on.
func quantileNames(probabilities []float64) []string {
	names := make([]string, len(probabilities))
	for i, p := range probabilities {
		names[i] = "q" + strconv.FormatFloat(p, 'g', -1, 64)
	}
	return names
}
