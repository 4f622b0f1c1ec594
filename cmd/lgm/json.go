package main

import (
	"bufio"
	"math"
	"strconv"

	"github.com/latentgo/latent/internal/parallel"
)

// jsonWriter writes JSON by appending to a buffer, which is several times as fast as reflection on large results.
// A key is a plain word, or empty within an array.
type jsonWriter struct {
	out   *bufio.Writer
	comma bool // a value precedes at this level
}

func (w *jsonWriter) start(key string) []byte {
	if w.out.Available() < 1024 {
		w.out.Flush() // an error stays in out until its last flush
	}
	buffer := w.out.AvailableBuffer()
	if w.comma {
		buffer = append(buffer, ',')
	}
	if w.comma = true; key != "" {
		buffer = append(append(append(buffer, '"'), key...), '"', ':')
	}
	return buffer
}

// open starts an object or an array. An object within an array starts a line.
func (w *jsonWriter) open(key string, bracket byte) {
	nested := w.comma
	buffer := w.start(key)
	if nested && key == "" {
		buffer = append(buffer, '\n')
	}
	w.out.Write(append(buffer, bracket))
	w.comma = false
}

func (w *jsonWriter) close(bracket byte) {
	w.out.WriteByte(bracket)
	w.comma = true
}

func (w *jsonWriter) integer(key string, n int) {
	w.out.Write(strconv.AppendInt(w.start(key), int64(n), 10))
}

// number writes null for a value that is not finite.
func (w *jsonWriter) number(key string, x float64) {
	w.out.Write(appendNumber(w.start(key), x, "null"))
}

func (w *jsonWriter) numbers(key string, values []float64) {
	buffer := append(w.start(key), '[')
	for i, x := range values {
		if i > 0 {
			buffer = append(buffer, ',')
		}
		buffer = appendNumber(buffer, x, "null")
	}
	w.out.Write(append(buffer, ']'))
}

func (w *jsonWriter) text(key, text string) {
	const hex = "0123456789abcdef"
	buffer := append(w.start(key), '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			buffer = append(buffer, '\\', byte(r))
		case r < ' ':
			buffer = append(buffer, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		case r < 0x80:
			buffer = append(buffer, byte(r))
		default:
			buffer = append(buffer, string(r)...)
		}
	}
	w.out.Write(append(buffer, '"'))
}

func (w *jsonWriter) texts(key string, texts []string) {
	w.open(key, '[')
	for _, text := range texts {
		w.text("", text)
	}
	w.close(']')
}

// objects writes an array of count objects, whose members come from write. Most of the time goes to the digits of numbers,
// so runs of a long array are formatted side by side.
func (w *jsonWriter) objects(key string, count int, write func(w *jsonWriter, i int)) {
	const run = 1024
	writeRun := func(w *jsonWriter, first int) {
		for i := first; i < min(first+run, count); i++ {
			w.open("", '{')
			write(w, i)
			w.close('}')
		}
	}
	w.open(key, '[')
	if threads := parallel.Workers(0, count/run); threads == 1 {
		for first := 0; first < count; first += run {
			writeRun(w, first)
		}
	} else {
		inTurn(w.out, threads, (count+run-1)/run, func(out *bufio.Writer, k int) { writeRun(&jsonWriter{out: out, comma: k > 0}, k*run) })
	}
	w.close(']')
}

// appendNumber writes the shortest digits that give x back.
func appendNumber(buffer []byte, x float64, notFinite string) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(buffer, notFinite...)
	}
	return strconv.AppendFloat(buffer, x, 'g', -1, 64)
}
