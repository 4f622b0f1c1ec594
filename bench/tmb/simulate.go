package main

import (
	"context"
	"log"
	"math"
	"math/rand/v2"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func at(field gmrf.Field, hypers ...float64) *gmrf.Distribution {
	s, _, err := gmrf.Compile(context.Background(), field, gmrf.Data{})
	return must(must(s, err).At(context.Background(), hypers...))
}

func draw(rng *rand.Rand, field gmrf.Field, hypers ...float64) []float64 {
	d := at(field, hypers...)
	return d.Values(d.Rand(rng))
}

// structure returns a field's precision at sd = 1.
func structure(field gmrf.Field) *sparse.CSR { return csr.Transposed(at(field, 1).Precision()) }

func counts(rng *rand.Rand, n int, logMean func(row int) float64) likelihood.Poisson {
	y := make([]float64, n)
	for row := range y {
		y[row] = distuv.Poisson{Lambda: math.Exp(logMean(row)), Src: rng}.Rand()
	}
	return likelihood.Poisson{Y: y}
}

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// surface returns a Matérn surface of unit variance and smoothness 1, as a sum of waves drawn from its spectrum.
func surface(rng *rand.Rand, reach float64) func(mesh.Point) float64 {
	type wave struct{ east, north, phase float64 }
	waves := tabulate(150, func(int) wave {
		frequency := math.Sqrt(8*(1/(1-rng.Float64())-1)) / reach
		north, east := math.Sincos(2 * math.Pi * rng.Float64())
		return wave{frequency * east, frequency * north, 2 * math.Pi * rng.Float64()}
	})
	return func(p mesh.Point) (sum float64) {
		for _, w := range waves {
			sum += math.Cos(w.east*p.X + w.north*p.Y + w.phase)
		}
		return sum * math.Sqrt(2/float64(len(waves)))
	}
}

// lattice returns a map of width × height areas, numbered back and forth along the rows so that successive areas touch.
// With diagonals an area has six neighbours, as on most real maps, and otherwise four.
func lattice(width, height int, diagonals bool) (*areal.Graph, []mesh.Point) {
	number := func(x, y int) int { return y*width + []int{x, width - 1 - x}[y%2] }
	neighbors, centres := make([][]int, width*height), make([]mesh.Point, width*height)
	for y := range height {
		for x := range width {
			i := number(x, y)
			centres[i] = mesh.Point{X: float64(x) / float64(width), Y: float64(y) / float64(height)}
			for k, step := range [][2]int{{1, 0}, {0, 1}, {1, 1}} {
				if x >= step[0] && y >= step[1] && (k < 2 || diagonals) {
					j := number(x-step[0], y-step[1])
					neighbors[i], neighbors[j] = append(neighbors[i], j), append(neighbors[j], i)
				}
			}
		}
	}
	return must(areal.NewGraph(neighbors, nil)), centres
}

func squareMesh(side int) *mesh.Mesh {
	var triangles [][3]int
	nodes := tabulate(side*side, func(k int) mesh.Point {
		if k%side > 0 && k >= side {
			triangles = append(triangles, [3]int{k, k - 1, k - side - 1}, [3]int{k, k - side - 1, k - side})
		}
		return mesh.Point{X: float64(k%side) / float64(side-1), Y: float64(k/side) / float64(side-1)}
	})
	return must(mesh.New(nodes, triangles))
}

// differences returns a sparse basis of the vectors of length n that sum to zero.
func differences(n int) *sparse.CSR {
	b := csr.NewBuilder(n-1, n, 2*n)
	for k := range n - 1 {
		b.Add(k, 1)
		b.Add(k+1, -1)
		b.EndRow()
	}
	return csr.Transpose(b.Matrix())
}

// withoutFirst returns a basis of the vectors of length n that start with zero.
// Beside an intercept that serves as well as a sum of zero, and costs TMB less.
func withoutFirst(n int) *sparse.CSR { return csr.Transpose(csr.Select(csr.Count(n)[1:], n)) }

func onBasis(precision, basis *sparse.CSR) *sparse.CSR {
	return csr.Mul(csr.Transpose(basis), csr.Mul(precision, basis))
}
