//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat/distuv"
)

// writeData writes data.csv and a map into a folder. Each response depends on x and on one kind of structure:
// those called after a family on the groups g, and the other counts on what their name says.
func writeData(folder string, rows int, seed uint64) error {
	rng := rand.New(rand.NewPCG(seed, 1))
	normals := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = 0.5 * rng.NormFloat64()
		}
		return values
	}
	gamma := func(shape, mean float64) float64 {
		return distuv.Gamma{Alpha: shape, Beta: shape / mean, Src: rng}.Rand()
	}
	poisson := func(mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }
	binomial := func(trials, p float64) float64 { return distuv.Binomial{N: trials, P: p, Src: rng}.Rand() }
	beta := func(mean float64) float64 {
		return distuv.Beta{Alpha: 12 * mean, Beta: 12 * (1 - mean), Src: rng}.Rand()
	}
	surface := func(u, v float64) float64 { return 0.5*math.Sin(9*u+3*v) + 0.4*math.Cos(4*u-13*v) }

	side := int(math.Sqrt(float64(rows) / 5))
	levels, slopes, noise, level := normals(rows/10+1), normals(rows/10+1), normals(side*side), 0.0
	var text bytes.Buffer
	fmt.Fprintln(&text, "x,g,t,when,u,v,area,period,n,event,count,real,heavy,over,zeros,bit,share,of,ofs,size,amount,sloped,timed,curved,mapped,placed")
	for i := range rows {
		x, u, v, g, area := rng.NormFloat64(), rng.Float64(), rng.Float64(), i/10, i%(side*side)
		eta := 0.5 + 0.3*x + levels[g]
		mean, p := math.Exp(eta), 1/(1+math.Exp(-eta))
		level = 0.9*level + 0.2*rng.NormFloat64()
		count := func(effect float64) float64 { return poisson(math.Exp(1 + 0.3*x + effect)) }
		amount := 0.0
		for range int(poisson(1.5 * math.Sqrt(mean))) {
			amount += gamma(1, math.Sqrt(mean)/1.5)
		}
		for k, value := range []float64{
			x, float64(g), float64(i), float64(i) + 0.8*u, u, v, float64(area + 1), float64(i / (side * side)), 8, binomial(1, 0.8),
			poisson(mean), eta + rng.NormFloat64(), eta + rng.NormFloat64()/math.Sqrt(gamma(2.5, 1)), poisson(gamma(3, mean)),
			binomial(1, 0.7) * poisson(gamma(6, 3*mean)), binomial(1, p), min(max(beta(p), 1e-6), 1-1e-6), binomial(8, p), binomial(8, beta(p)), gamma(3, mean), amount,
			count(levels[g] + 0.5*slopes[g]*x), count(level + 0.3*math.Sin(2*math.Pi*float64(i)/7)), count(surface(u, 0)),
			count(surface(float64(area/side)/float64(side), float64(area%side)/float64(side)) + 0.4*noise[area] + 0.1*rng.NormFloat64()), count(surface(u, v)),
		} {
			if k > 0 {
				text.WriteByte(',')
			}
			fmt.Fprintf(&text, "%.9g", value)
		}
		text.WriteByte('\n')
	}
	if err := os.WriteFile(filepath.Join(folder, "data.csv"), text.Bytes(), 0o644); err != nil {
		return err
	}
	text.Reset()
	fmt.Fprintln(&text, "from,to")
	for area := range side * side {
		if area%side > 0 {
			fmt.Fprintf(&text, "%d,%d\n", area, area+1)
		}
		if area >= side {
			fmt.Fprintf(&text, "%d,%d\n", area+1-side, area+1)
		}
	}
	return os.WriteFile(filepath.Join(folder, "map.csv"), text.Bytes(), 0o644)
}
