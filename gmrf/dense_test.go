package gmrf_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/mesh"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(t testing.TB, field gmrf.Field, at gmrf.Locations) *gmrf.Structure {
	t.Helper()
	s, _, err := gmrf.Compile(t.Context(), field, gmrf.Data{Locations: at})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func values(x ...float64) gmrf.Locations { return gmrf.Locations{Values: x} }

func fill(s *gmrf.Structure, working []float64) (*mat.SymDense, float64) {
	entries := make([]float64, len(s.Pattern.Row))
	logDet := must(s.NewPrecision().Fill(working, entries))
	q := mat.NewSymDense(s.Nodes(), nil)
	for j := range s.Nodes() {
		for e := s.Pattern.ColumnStart[j]; e < s.Pattern.ColumnStart[j+1]; e++ {
			q.SetSym(int(s.Pattern.Row[e]), j, entries[e])
		}
	}
	return q, logDet
}

func identity(n int) *mat.Dense { return csr.Identity(n).ToDense() }

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func times(scale float64, m mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Scale(scale, m)
	return &p
}

func plus(a, b mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Add(a, b)
	return &p
}

// onSubspace returns the pseudo-inverse of q on the subspace that the constraints leave, its log pseudo-determinant
// there, and its number of zero eigenvalues.
func onSubspace(q mat.Matrix, constraints *sparse.CSR) (covariance *mat.Dense, logDet float64, nullity int) {
	n, _ := q.Dims()
	var basis mat.Matrix = identity(n)
	if k := csr.Rows(constraints); k > 0 {
		var svd mat.SVD
		var v mat.Dense
		svd.Factorize(constraints.ToDense(), mat.SVDFull)
		svd.VTo(&v)
		basis = v.Slice(0, n, svd.Rank(1e-10), n)
	}
	reduced := product(basis.T(), q, basis)
	m, _ := reduced.Dims()
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(mat.NewSymDense(m, reduced.RawMatrix().Data), true)
	eigen.VectorsTo(&vectors)
	inverses := eigen.Values(nil)
	for k, value := range eigen.Values(nil) {
		if value < 1e-12*inverses[m-1] {
			inverses[k], nullity = 0, nullity+1
			continue
		}
		inverses[k], logDet = 1/value, logDet+math.Log(value)
	}
	return product(basis, &vectors, mat.NewDiagDense(m, inverses), vectors.T(), basis.T()), logDet, nullity
}

// covariance returns that of the field's values, with nothing along the directions that are flat.
func covariance(s *gmrf.Structure, working ...float64) *mat.Dense {
	q, _ := fill(s, working)
	c, _, _ := onSubspace(q, s.Constraints)
	if s.Values == nil {
		return c
	}
	c = product(s.Values.ToDense(), c, s.Values.ToDense().T())
	if s.Flat == nil {
		return c
	}
	flat := csr.Mul(s.Flat, csr.Transpose(s.Values))
	away, _, _ := onSubspace(identity(s.Len()), flat)
	return product(away, c, away)
}

func requireNear(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	rows, columns := got.Dims()
	if wantRows, wantColumns := want.Dims(); rows != wantRows || columns != wantColumns {
		t.Fatalf("%s is %d×%d, want %d×%d", what, rows, columns, wantRows, wantColumns)
	}
	gap := mat.Norm(plus(got, times(-1, want)), math.Inf(1))
	if !(gap <= tolerance*mat.Norm(want, math.Inf(1))) {
		t.Fatalf("%s is off by %g:\n%.4g\nwant\n%.4g", what, gap, mat.Formatted(got, mat.Excerpt(3)), mat.Formatted(want, mat.Excerpt(3)))
	}
}

func fromFunction(n int, entry func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	m.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, m)
	return m
}

func toCSC(m *mat.Dense) *sparse.CSC {
	n, _ := m.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = m.RawRowView(i)
	}
	return csr.FromRows(rows, n).ToCSC()
}

// brokenMap has the edges 1-2, 2-3 and 4-5, and area 6 alone.
func brokenMap() *areal.Graph {
	return must(areal.NewGraph([][]int{{1}, {0, 2}, {1}, {4}, {3}, {}}, nil))
}

// latticeMap has copies of a width × height lattice that do not touch.
func latticeMap(width, height, copies int) *areal.Graph {
	neighbors := make([][]int, width*height*copies)
	link := func(i, j int) { neighbors[i], neighbors[j] = append(neighbors[i], j), append(neighbors[j], i) }
	for i := range neighbors {
		if i%width > 0 {
			link(i, i-1)
		}
		if i/width%height > 0 {
			link(i, i-width)
		}
	}
	return must(areal.NewGraph(neighbors, nil))
}

// squareMesh covers the unit square with side × side nodes.
func squareMesh(side int) *mesh.Mesh {
	var nodes []mesh.Point
	var triangles [][3]int
	for k := range side * side {
		nodes = append(nodes, mesh.Point{X: float64(k%side) / float64(side-1), Y: float64(k/side) / float64(side-1)})
		if k%side > 0 && k >= side {
			triangles = append(triangles, [3]int{k, k - 1, k - side - 1}, [3]int{k, k - side - 1, k - side})
		}
	}
	return must(mesh.New(nodes, triangles))
}

func factorOf(d *gmrf.Distribution) *cholesky.Factor {
	factor := must(cholesky.Analyze(d.Precision())).NewFactor()
	return must(factor, factor.Factorize(d.Precision()))
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
