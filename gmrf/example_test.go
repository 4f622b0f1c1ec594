package gmrf_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/prior"
)

// A field works on its own: it has a precision matrix, draws and a density.
func Example() {
	ctx := context.Background()
	field, _, err := gmrf.Compile(ctx, gmrf.AR1{N: 4}, gmrf.Data{})
	if err != nil {
		log.Fatal(err)
	}
	series, err := field.At(ctx, 1, 0.5) // sd and rho
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4g\n", mat.Formatted(series.Precision()))
	fmt.Println(len(series.Rand(rand.NewPCG(1, 2))), "values drawn")
	fmt.Printf("log density at zero: %.4f\n", series.LogProb(make([]float64, 4)))
	// Output:
	// ⎡   1  -0.5     0     0⎤
	// ⎢-0.5  1.25  -0.5     0⎥
	// ⎢   0  -0.5  1.25  -0.5⎥
	// ⎣   0     0  -0.5     1⎦
	// 4 values drawn
	// log density at zero: -3.8196
}

// ring is a field from outside the package: N values on a circle, with the precision (I + pull·L)/sd² for the
// circle's Laplacian L.
type ring struct{ N int }

func (r ring) Compile(context.Context, gmrf.Data) (*gmrf.Structure, error) {
	identity, laplacian := sparse.NewDOK(r.N, r.N), sparse.NewDOK(r.N, r.N)
	for i := range r.N {
		identity.Set(i, i, 1)
		laplacian.Set(i, i, 2)
		laplacian.Set(i, (i+1)%r.N, -1)
		laplacian.Set((i+1)%r.N, i, -1)
	}
	s, err := gmrf.Sum(func() gmrf.Precision { return r }, identity.ToCSC(), laplacian.ToCSC())
	if err != nil {
		return nil, err
	}
	s.Hypers = []prior.Hyper{
		{Name: "sd", Domain: prior.Scale, Prior: prior.HalfNormal(1)},
		{Name: "pull", Domain: prior.Positive, Prior: prior.LogNormal(0, 1)},
	}
	return s, nil
}

func (r ring) eigenvalue(k int) float64 { return 2 - 2*math.Cos(2*math.Pi*float64(k)/float64(r.N)) }

// Fill gives the weights of the two matrices, from log sd and log pull.
func (r ring) Fill(working, weights []float64) (logDet float64, err error) {
	weights[0], weights[1] = math.Exp(-2*working[0]), math.Exp(working[1]-2*working[0])
	for k := range r.N {
		logDet += math.Log(weights[0] + weights[1]*r.eigenvalue(k))
	}
	return logDet, nil
}

func (r ring) Pullback(working, adjoint, gradient []float64) {
	precision, pull := math.Exp(-2*working[0]), math.Exp(working[1])
	gradient[0] = -float64(r.N) - 2*precision*(adjoint[0]+pull*adjoint[1])
	gradient[1] = precision * pull * adjoint[1]
	for k := range r.N {
		gradient[1] += pull * r.eigenvalue(k) / (1 + pull*r.eigenvalue(k)) / 2
	}
}

// A field of one's own goes wherever a built-in one does, here in three replicates.
func ExampleSum() {
	field, _, err := gmrf.Compile(context.Background(), gmrf.Product{Inner: ring{N: 8}, Outer: gmrf.IID{N: 3}}, gmrf.Data{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(field.Len(), field.Hypers[0].Name, field.Hypers[1].Name)
	// Output: 24 sd pull
}
