package mesh

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/cholesky"
)

// maternCorrelation is x·K₁(x) at x = √8·distance/range, from K₁(x) = ∫exp(-x cosh t) cosh t dt.
func maternCorrelation(distance, fieldRange float64) (sum float64) {
	const step = 0.25
	x := math.Sqrt(8) * distance / fieldRange
	if x == 0 {
		return 1
	}
	for t := step / 2; x*math.Cosh(t) < 40; t += step {
		sum += x * math.Exp(-x*math.Cosh(t)) * math.Cosh(t) * step
	}
	return sum
}

func denseCovariance(points []Point, fieldRange float64) *mat.SymDense {
	covariance := mat.NewSymDense(len(points), nil)
	for i, p := range points {
		for j, q := range points[:i+1] {
			covariance.SetSym(i, j, maternCorrelation(p.minus(q).length(), fieldRange))
		}
	}
	return covariance
}

// meshCovariance is 4πκ²·AK⁻¹CK⁻¹Aᵀ with K = κ²C + G: that of a field of unit variance, at the points.
func meshCovariance(t *testing.T, m *Mesh, points []Point, fieldRange float64) *mat.SymDense {
	kappa2, mass, raw := 8/(fieldRange*fieldRange), m.Mass(), m.Stiffness().RawMatrix()
	for j := range mass {
		for k := raw.Indptr[j]; k < raw.Indptr[j+1]; k++ {
			if raw.Ind[k] == j {
				raw.Data[k] += kappa2 * mass[j]
			}
		}
	}
	operator := sparse.NewCSC(m.Len(), m.Len(), raw.Indptr, raw.Ind, raw.Data)
	factor := must(cholesky.Analyze(operator)).NewFactor()
	if err := factor.Factorize(operator); err != nil {
		t.Fatal(err)
	}
	root := mat.NewDense(len(points), m.Len(), nil)
	for i, location := range must(m.LocateAll(t.Context(), points)) {
		row := root.RawRowView(i)
		for k, node := range location.Nodes {
			row[node] += location.Weights[k]
		}
		factor.Solve(row)
		for j := range row {
			row[j] *= math.Sqrt(mass[j])
		}
	}
	var covariance mat.SymDense
	covariance.SymOuterK(4*math.Pi*kappa2, root)
	return &covariance
}

func TestTheCovarianceIsMaterns(t *testing.T) {
	const fieldRange = 0.7
	points := uniformPoints(60, 4)
	m := must(Build(t.Context(), nil, Options{Cover: points, MaxEdge: fieldRange / 10, Extension: 1.5 * fieldRange, OuterEdge: fieldRange / 10}))
	points = append(points, m.nodes[must(m.LocateAll(t.Context(), points))[0].Nodes[0]])
	var difference mat.Dense
	difference.Sub(meshCovariance(t, m, points, fieldRange), denseCovariance(points, fieldRange))
	worst := max(mat.Max(&difference), -mat.Min(&difference))
	t.Logf("the largest error is %.3f", worst)
	if worst > 0.05 {
		t.Error("it should be at most 0.05")
	}
}

func TestTheDefaultMeshKrigesLikeADenseProcess(t *testing.T) {
	if testing.Short() {
		t.Skip("dense algebra is slow under the race detector")
	}
	const n, fieldRange, noise = 150, 0.4, 0.07
	points, random := uniformPoints(n, 5), rand.New(rand.NewPCG(5, 5))
	for i, p := range points {
		points[i] = Point{p.X * p.X, p.Y * p.Y} // crowded in one corner
	}
	factorWithNoise := func(covariance *mat.SymDense) *mat.Cholesky {
		for i := range n {
			covariance.SetSym(i, i, covariance.At(i, i)+noise)
		}
		var factor mat.Cholesky
		if !factor.Factorize(covariance) {
			t.Fatal("the covariance is not positive definite")
		}
		return &factor
	}
	dense := factorWithNoise(denseCovariance(points, fieldRange))
	meshed := factorWithNoise(meshCovariance(t, must(Build(t.Context(), points, Options{})), points, fieldRange))
	y := mat.NewVecDense(n, nil)
	for i := range n {
		y.SetVec(i, random.NormFloat64())
	}
	y.MulVec(dense.RawU().T(), mat.VecDenseCopyOf(y))
	// With P the inverse covariance of y, the field has mean y - noise·Py and variance noise - noise²·diag(P).
	var want, got mat.SymDense
	if dense.InverseTo(&want) != nil || meshed.InverseTo(&got) != nil {
		t.Fatal("the covariance is singular")
	}
	var difference mat.Dense
	difference.Sub(&got, &want)
	for i := range n {
		if z := noise * mat.Dot(difference.RowView(i), y) / math.Sqrt(noise-noise*noise*want.At(i, i)); math.Abs(z) > 0.2 {
			t.Errorf("at %v the mean is off by %.2f posterior deviations", points[i], z)
		}
	}
}
