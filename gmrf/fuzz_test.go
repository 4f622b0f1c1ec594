package gmrf_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// fuzzedLocations reads a location from each two bytes: a digit string and a scale.
func fuzzedLocations(kind byte, data []byte) (at gmrf.Locations) {
	scales := []float64{1, 1, 1, 0.1, 1.0 / 3, 7, -1, 1e-9, 1e-300, 1e13, 1e90}
	for ; len(data) >= 2; data = data[2:] {
		x := float64(data[0]) * scales[int(data[1])%len(scales)]
		switch kind % 5 {
		case 0:
			at.Index = append(at.Index, int(data[0])-2)
		case 1:
			at.Dates = append(at.Dates, time.Date(2020, time.Month(data[0]), 1+int(data[1]%3), 0, 0, 0, 0, time.UTC))
		case 2:
			at.Values = append(at.Values, 1e9+x)
		default:
			at.Values = append(at.Values, x)
		}
	}
	return at
}

// FuzzTimes checks that any times are either refused with a reason, or give a field that holds them and can be saved.
func FuzzTimes(f *testing.F) {
	for k := range byte(20) {
		f.Add(k, k, []byte{3, 0, 4, 0, 9, 0, 11, k}, []byte{1, 0, 5, k, 30, 0})
	}
	fields := []gmrf.Field{
		gmrf.IID{}, gmrf.AR1{}, gmrf.AR{Order: 2, Step: 2}, gmrf.OU{}, gmrf.RW1{}, gmrf.RW2{}, gmrf.RW2{Knots: 5}, gmrf.RW1{Step: 3},
		gmrf.RW1{Cyclic: true}, gmrf.RW2{Period: 12}, gmrf.Seasonal{Period: 3}, gmrf.Matern{Knots: 6}, gmrf.RW2{Calendar: gmrf.Week},
	}
	f.Fuzz(func(t *testing.T, field, kind byte, fitted, later []byte) {
		refused := func(err error) bool {
			if err != nil && !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrLimit) {
				t.Fatal(err)
			}
			return err != nil
		}
		at := fuzzedLocations(kind, fitted)
		s, design, err := gmrf.Compile(t.Context(), fields[int(field)%len(fields)], gmrf.Data{Locations: at})
		if refused(err) || s.Nodes() > 10_000 {
			return
		}
		working, entries := make([]float64, len(s.Hypers)), make([]float64, len(s.Pattern.Row))
		for k, h := range s.Hypers[1:] {
			working[k+1] = h.Domain.Working(h.Prior.Quantile(0.5))
		}
		if logDet, err := s.NewPrecision().Fill(working, entries); err != nil || math.IsNaN(logDet) || math.IsInf(logDet, 0) {
			t.Fatalf("%s: logDet = %v, %v", s.Name, logDet, err)
		}
		rebuilt, err := s.Describe().Rebuild(t.Context(), 0)
		if err != nil {
			t.Fatal(s.Name, err)
		}
		again, err := rebuilt.Place(t.Context(), at)
		if err != nil || again.Beyond != nil {
			t.Fatalf("%s does not hold its own data: %v", s.Name, err)
		}
		requireNear(t, "the rebuilt design", again.Design, design, 0)
		if p, err := s.Place(t.Context(), fuzzedLocations(kind, later)); !refused(err) && csr.Rows(p.Design) != len(later)/2 {
			t.Fatalf("%d rows were placed", csr.Rows(p.Design))
		}
	})
}
