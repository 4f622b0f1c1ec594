package ccd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
)

// Mode is a peak of a density.
type Mode struct {
	*Point
	// Curvature is minus the Hessian of the log density, made positive definite.
	Curvature *mat.SymDense
	// Level says that the density hardly falls in some direction, so the curvature there is only a floor.
	Level bool

	trail []*Point // where the search for other modes went
}

// SearchOptions holds the options of FindMode.
type SearchOptions struct {
	// Curvature is a guess at that of the mode. It saves steps.
	Curvature *mat.SymDense
	// Precise finds the mode to a ten-thousandth of a standard deviation, and its curvature by central differences.
	// The default, about a fifth, is enough to centre a design.
	Precise bool
}

// leastCurvature is a floor that keeps a design within some tens of units of its mode.
const leastCurvature = 0.02

// FindMode climbs from start, which has at least one coordinate. Steps are at most a few units long, which suits
// logarithms and logits.
func FindMode(ctx context.Context, density Density, start []float64, search SearchOptions) (*Mode, error) {
	if len(start) == 0 {
		return nil, fault.Input("ccd: the start has no coordinates")
	}
	c, err := newClimber(ctx, density, start, search.Curvature)
	if err != nil {
		return nil, err
	}
	return c.summit(ctx, search.Precise)
}

// summit climbs and measures the curvature, and goes on if that shows more to gain than the climber thought.
func (c *climber) summit(ctx context.Context, precise bool) (*Mode, error) {
	tolerance := 0.02
	if precise {
		tolerance = 1e-9
	}
	for round := 0; ; round++ {
		arrived, err := c.climb(ctx, tolerance, nil)
		if err != nil {
			return nil, err
		}
		if !arrived {
			return nil, fault.Convergence("the search for the mode did not settle in %d steps", c.steps)
		}
		mode := &Mode{Point: c.at}
		if err := mode.measure(ctx, c.density, c.curvature, precise); err != nil {
			return nil, err
		}
		if _, gain, _ := trustStep(mode.Curvature, c.at.Grad, longestStep); gain < 10*tolerance || round == 5 {
			return mode, nil
		}
		c.curvature.CopySym(mode.Curvature)
		c.radius = 1
	}
}

// measure sets the curvature from differences of the gradient along the axes of a guess at it.
func (m *Mode) measure(ctx context.Context, density Density, guess *mat.SymDense, precise bool) error {
	d, reach, sides := len(m.X), 0.3, []float64{1}
	if precise {
		reach, sides = 0.01, []float64{1, -1}
	}
	values, vectors := eigen(guess)
	var probes []*Point
	for k, value := range values {
		values[k] = reach / math.Sqrt(max(value, 1))
		for _, side := range sides {
			p := NewPoint(m.X)
			p.From = m.Point
			floats.AddScaled(p.X, side*values[k], mat.Col(nil, k, vectors))
			probes = append(probes, p)
		}
	}
	if err := density.Evaluate(ctx, probes...); err != nil {
		return err
	}
	changes := mat.NewDense(d, d, nil) // row k is the curvature times axis k
	for k, length := range values {
		row := changes.RawRowView(k)
		for s, side := range sides {
			p := probes[k*len(sides)+s]
			if p.failed() {
				mat.NewVecDense(d, row).MulVec(guess, vectors.ColView(k))
				break
			}
			floats.AddScaled(row, -side/length/float64(len(sides)), floats.SubTo(make([]float64, d), p.Grad, m.Grad))
		}
	}
	// Of the two estimates of a mixed element, that from the shorter step has less to lose from the stiffer axis's bend.
	var rotated mat.Dense
	rotated.Mul(changes, vectors)
	symmetric := mat.NewSymDense(d, nil)
	for i := range d {
		for j := range i + 1 {
			symmetric.SetSym(i, j, (rotated.At(i, j)*values[j]+rotated.At(j, i)*values[i])/(values[i]+values[j]))
		}
	}
	values, turn := eigen(symmetric)
	turn.Mul(vectors, mat.DenseCopyOf(turn))
	m.Curvature = mat.NewSymDense(d, nil)
	for k, value := range values {
		m.Level = m.Level || value < leastCurvature
		m.Curvature.SymRankOne(m.Curvature, max(math.Abs(value), leastCurvature), turn.ColView(k))
	}
	return nil
}

// Covariance returns the inverse of the curvature.
func (m *Mode) Covariance() *mat.SymDense {
	var covariance mat.SymDense
	covariance.SymOuterK(1, m.Axes())
	return &covariance
}

// Axes returns the principal axes of the covariance as columns, each one standard deviation long.
func (m *Mode) Axes() *mat.Dense {
	values, vectors := eigen(m.Curvature)
	vectors.Apply(func(_, k int, v float64) float64 { return v / math.Sqrt(values[k]) }, vectors)
	return vectors
}

// LogMass returns Laplace's approximation of the logarithm of the peak's mass.
func (m *Mode) LogMass() float64 {
	values, _ := eigen(m.Curvature)
	logMass := m.LogProb
	for _, value := range values {
		logMass += math.Log(2*math.Pi/value) / 2
	}
	return logMass
}

// distance returns the squared distance of x from the mode, in standard deviations.
func (m *Mode) distance(x []float64) (sum float64) {
	for i, a := range x {
		for j, b := range x {
			sum += (a - m.X[i]) * m.Curvature.At(i, j) * (b - m.X[j])
		}
	}
	return sum
}
