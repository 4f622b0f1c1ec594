package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/printable"
)

// outputFlags choose the form of a result.
type outputFlags struct {
	format        string
	probabilities []float64
}

func (f *outputFlags) declare(flags *pflag.FlagSet) {
	wordFlag(flags, &f.format, "format", "the `form` of the output", "table", "json", "csv")
	f.probabilities = []float64{0.025, 0.5, 0.975}
	flags.Func("quantiles", "the `probabilities` of the quantiles (default 0.025,0.5,0.975)", func(list string) error {
		f.probabilities = nil
		for text := range strings.SplitSeq(list, ",") {
			p, err := parseProbability(text)
			if err != nil {
				return err
			}
			f.probabilities = append(f.probabilities, p)
		}
		return nil
	})
}

// section is a part of a result, in each of the formats. Any of them may be nil.
type section struct {
	text func(w io.Writer)
	// json adds members to the result's object.
	json func(w *jsonWriter)
	// csv writes a table. A CSV file holds one table, so only the last section that has one is written.
	csv func(w *csvWriter)
}

// printer writes results in one format.
type printer struct {
	format string
	out    *bufio.Writer
	json   *jsonWriter
	csv    *csvWriter
}

func (f *outputFlags) newPrinter(w io.Writer) *printer {
	out := bufio.NewWriterSize(w, 64<<10)
	return &printer{format: f.format, out: out, json: &jsonWriter{out: out}, csv: newCSVWriter(out)}
}

// print writes a command's one result.
func (f *outputFlags) print(w io.Writer, sections ...section) error {
	p := f.newPrinter(w)
	if p.result(sections...); p.format == "json" {
		p.out.WriteByte('\n')
	}
	return p.flush()
}

func (p *printer) result(sections ...section) {
	switch p.format {
	case "json":
		p.json.open("", '{')
		for _, s := range sections {
			if s.json != nil {
				s.json(p.json)
			}
		}
		p.json.close('}')
	case "csv":
		for i := len(sections) - 1; i >= 0; i-- {
			if sections[i].csv != nil {
				sections[i].csv(p.csv)
				break
			}
		}
	default:
		for _, s := range sections {
			if s.text != nil {
				s.text(printableWriter{p.out})
			}
		}
	}
}

// flush returns the first error of any write.
func (p *printer) flush() error {
	p.csv.out.Flush()
	return p.out.Flush()
}

type printableWriter struct{ out *bufio.Writer }

func (w printableWriter) Write(text []byte) (int, error) {
	_, err := w.out.WriteString(printable.Text(string(text)))
	return len(text), err
}

// describe returns an error's text without the library's prefix, which is the command's name too.
func describe(err error) string { return printable.Text(strings.TrimPrefix(err.Error(), "lgm: ")) }

// inTurn makes count pieces of text on several threads, and writes them in order.
func inTurn(w io.Writer, threads, count int, piece func(out *bufio.Writer, k int)) {
	turns := make([]chan struct{}, count+1)
	for k := range turns {
		turns[k] = make(chan struct{})
	}
	close(turns[0])
	texts := make([]bytes.Buffer, threads)
	err := parallel.For(context.Background(), threads, count, func(worker, k int) error {
		defer close(turns[k+1])
		texts[worker].Reset()
		out := bufio.NewWriterSize(&texts[worker], 16<<10)
		piece(out, k)
		out.Flush()
		<-turns[k]
		texts[worker].WriteTo(w) // an error stays in the printer until its last flush
		return nil
	})
	if err != nil {
		panic(err)
	}
}
