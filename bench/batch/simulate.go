package main

import (
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/table"
)

const (
	days    = 730
	horizon = 28
)

// series is the sales of one product, over the days of the fit and of the forecast.
type series struct {
	dates            []time.Time
	units, promotion []float64
}

// simulate makes series k. Every fifth was never promoted.
func simulate(k int) (s series) {
	rng := rand.New(rand.NewPCG(1, uint64(k)))
	normal := func(mean, sd float64) float64 { return mean + sd*rng.NormFloat64() }
	level, growth, lift, size := normal(1.5, 1.2), normal(0, 0.3), normal(0.4, 0.2), math.Exp(normal(1.5, 0.6))
	season, phase := normal(0, 0.3), 2*math.Pi*rng.Float64()
	var weekday [7]float64
	for i := range weekday {
		weekday[i] = normal(0, 0.2)
	}
	drift := 0.0
	for t := range days + horizon {
		if t%7 == 0 {
			drift = normal(0.7*drift, 0.07)
		}
		promoted := 0.0
		if k%5 != 4 && rng.Float64() < 0.1 {
			promoted = 1
		}
		mean := math.Exp(level + growth*float64(t)/days + drift + weekday[t%7] + season*math.Sin(2*math.Pi*float64(t)/365.25+phase) + lift*promoted)
		rate := distuv.Gamma{Alpha: size, Beta: size / mean, Src: rng}.Rand()
		s.units, s.promotion = append(s.units, distuv.Poisson{Lambda: rate, Src: rng}.Rand()), append(s.promotion, promoted)
		s.dates = append(s.dates, time.Date(2023, time.January, 2+t, 0, 0, 0, 0, time.UTC)) // from a Monday
	}
	return s
}

func (s series) table() (*table.Table, error) {
	return table.New(table.Dates("date", s.dates), table.Numbers("units", s.units), table.Numbers("promotion", s.promotion))
}
