package store_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"runtime"
	"testing"
	"time"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
)

const headerSize = 24

// piecesOf splits a file into its two JSON texts and its numbers.
func piecesOf(file []byte) (preamble, description, numbers []byte) {
	next := func(data []byte) (piece, rest []byte) {
		end := 8 + binary.LittleEndian.Uint64(data)
		return data[8:end], data[end:]
	}
	preamble, numbers = next(file[headerSize:])
	description, numbers = next(numbers)
	return preamble, description, numbers
}

// fileOf joins pieces as docs/format.md says, so that a change to them gets past the checksum.
func fileOf(preamble, description, numbers []byte) []byte {
	order := binary.LittleEndian
	body := append(order.AppendUint64(nil, uint64(len(preamble))), preamble...)
	body = append(append(order.AppendUint64(body, uint64(len(description))), description...), numbers...)
	header := order.AppendUint64(order.AppendUint32([]byte("\x89LGM\r\n\x1a\n"), 1), uint64(len(body)))
	return append(order.AppendUint32(header, crc32.ChecksumIEEE(body)), body...)
}

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func FuzzDecode(f *testing.F) {
	const limit = 32 << 20
	for _, m := range savedModels {
		engine := lgm.Engine(lgm.Mode{})
		if _, sampled := m.engine.(lgm.Exact); sampled {
			engine = lgm.Exact{Chains: 2, Warmup: 10, Draws: 4}
		} else if m.family == "poisson" {
			engine = lgm.INLA{}
		}
		fit := fitOf(f, formula.Spec{Formula: m.formula, Family: m.family}, engine, rowsOf(0, 12))
		fit.Summary = store.Summary{}
		preamble, description, numbers := piecesOf(encode(fit))
		f.Add(preamble, description, numbers)
	}
	rows := rowsOf(10, 4)
	f.Fuzz(func(t *testing.T, preamble, description, numbers []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var (
			fit *store.Fit
			err error
		)
		file := fileOf(preamble, description, numbers)
		if bytes := allocated(func() { fit, err = store.Decode(ctx, bytes.NewReader(file), store.Options{MemoryLimit: limit}) }); bytes > 4*limit {
			t.Errorf("a file of %d bytes allocated %d", len(file), bytes)
		}
		for scale := lgm.Response; err == nil && scale <= lgm.Observation; scale++ {
			var p *lgm.Prediction
			if p, err = fit.PredictTable(ctx, rows, lgm.PredictOptions{Scale: scale, Draws: 4, Threads: 1}); err == nil {
				_, summaryErr := p.Summary(ctx, levels)
				_, err = p.Totals(ctx, nil, nil)
				err = errors.Join(summaryErr, err)
			}
		}
		if panicked := new(lgm.PanicError); errors.As(err, &panicked) {
			t.Fatal(panicked, panicked.Stack)
		}
	})
}

func TestSmallFileCannotClaimALargeField(t *testing.T) {
	preamble, _, numbers := piecesOf(encode(fitOf(t, formula.Spec{Formula: "y ~ 1"}, lgm.Mode{}, rowsOf(0, 9))))
	for _, field := range []string{
		`{"Kind":"iid","N":9000000}`,
		`{"Kind":"ar","Order":400,"Axis":{"N":200000,"Step":1}}`,
		`{"Kind":"product","Parts":[{"Kind":"iid","N":90},{"Kind":"product","Parts":[{"Kind":"iid","N":90},{"Kind":"iid","N":90}]}]}`,
	} {
		var err error
		file := fileOf(preamble, []byte(`{"Coding":{"Terms":[{"Traits":{"Name":"u"},"Field":`+field+`}]}}`), numbers)
		if bytes := allocated(func() { _, err = store.Decode(t.Context(), bytes.NewReader(file), store.Options{}) }); err == nil || bytes > 1<<20 {
			t.Errorf("%s allocates %d bytes, and gives %v", field, bytes, err)
		}
	}
}
