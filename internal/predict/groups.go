package predict

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
)

// drawGroups draws from a result that integrated the coefficients with the hyperparameters, given which the groups are
// independent. Those two come from the integral's sample. The groups have the three moments that they have at the
// nearest point of the design, with the mean moved along its regression on the point.
func (f Fit) drawGroups(ctx context.Context) (*Draws, error) {
	s, components := f.System, f.Result.Components
	dim, width := s.Hypers.Dim(), s.Coefficients()
	groups, count := s.Nodes-width, f.drawCount(4000)
	if err := system.CheckMemory(s.Bytes(0)+4*int64(count)*int64(s.Nodes), f.MemoryLimit); err != nil {
		return nil, err
	}
	points, design := f.drawPoints(count), ccd.Sample{Dim: dim + width}
	for _, c := range components {
		design.X, design.Weight = append(append(design.X, c.Free...), c.Mean[:width]...), append(design.Weight, c.Weight)
	}
	white, whiteDesign := whiten(points, design)
	slopes := f.groupSlopes(whiteDesign)
	hypers := len(s.Hypers.All)
	draws := &Draws{Center: make([]float64, s.Nodes), Deviations: make([]float32, count*s.Nodes), Working: make([]float64, count*hypers)}
	copy(draws.Center, components[0].Mean[width:])
	f.setCoefficients(draws.Center, points.At(0)[dim:])
	rooms := make([][]float64, parallel.Workers(f.Threads, count))
	return draws, parallel.For(ctx, f.Threads, count, func(worker, i int) error {
		if rooms[worker] == nil {
			rooms[worker] = make([]float64, s.Nodes)
		}
		x, at, k := rooms[worker], white.At(i), nearest(whiteDesign, white.At(i))
		c, rng := &components[k], rand.New(stream(f.Seed, ofGroups, i))
		for j := range groups {
			x[j] = c.Mean[width+j] + c.StdDev[width+j]*skewed(rng.NormFloat64(), c.Skewness[width+j])
		}
		for l, slope := range slopes {
			kernel.Axpy(at[l]-whiteDesign.At(k)[l], slope, x[:groups])
		}
		f.setCoefficients(x, points.At(i)[dim:])
		for j, center := range draws.Center {
			draws.Deviations[i*s.Nodes+j] = float32(x[j] - center)
		}
		copy(draws.Working[i*hypers:], s.Hypers.Working(points.At(i)[:dim]))
		return nil
	})
}

// drawPoints returns equally weighted points of the free hyperparameters and the reported coefficients.
func (f Fit) drawPoints(count int) ccd.Sample {
	r, dim, width := f.Result, f.System.Hypers.Dim(), f.System.Coefficients()
	points := ccd.Sample{Dim: dim + width, Weight: slices.Repeat([]float64{1 / float64(count)}, count)}
	if r.Integral == nil {
		return points
	}
	for _, i := range apportion(r.Integral.Sample.Weight, count, 0.5) {
		at := r.Integral.Sample.At(i)
		points.X = append(points.X, at[:dim]...)
		for k := range width {
			points.X = append(points.X, r.Coefficient(k, at))
		}
	}
	return points
}

// setCoefficients sets the last nodes to those that give the reported coefficients. The report is I + N with N² = 0,
// since only intercepts take up other columns' shifts, so its inverse is I - N.
func (f Fit) setCoefficients(x, reported []float64) {
	own, twice := x[len(x)-len(reported):], make([]float64, len(reported))
	copy(own, reported)
	f.System.ReportCoefficients(x, twice)
	for k := range own {
		own[k] -= twice[k] - reported[k]
	}
}

// whiten returns both samples in coordinates in which the first has no mean and unit covariance.
func whiten(first, second ccd.Sample) (_, _ ccd.Sample) {
	if first.Dim == 0 {
		return first, second
	}
	mean, covariance := first.Moments()
	for k := range mean {
		covariance.SetSym(k, k, covariance.At(k, k)*(1+1e-12)+1e-300)
	}
	var factor mat.Cholesky
	factor.Factorize(covariance)
	root := factor.RawU()
	apply := func(s ccd.Sample) ccd.Sample {
		s.X = slices.Clone(s.X)
		for i := range s.Weight {
			x := s.At(i)
			for k := range x {
				x[k] -= mean[k]
				for j := range k {
					x[k] -= root.At(j, k) * x[j]
				}
				x[k] /= root.At(k, k)
			}
		}
		return s
	}
	return apply(first), apply(second)
}

// groupSlopes regresses the groups' means on each coordinate of the design, whose weights make those uncorrelated.
func (f Fit) groupSlopes(design ccd.Sample) [][]float64 {
	width, slopes := f.System.Coefficients(), make([][]float64, design.Dim)
	if design.Dim == 0 {
		return nil
	}
	floats.Scale(1/kernel.Sum(design.Weight), design.Weight)
	mean, covariance := design.Moments()
	for l := range slopes {
		slopes[l] = make([]float64, f.System.Nodes-width)
		for k, c := range f.Result.Components {
			kernel.Axpy(design.Weight[k]*(design.At(k)[l]-mean[l])/max(covariance.At(l, l), 0.1), c.Mean[width:], slopes[l])
		}
	}
	return slopes
}

func nearest(s ccd.Sample, x []float64) (best int) {
	least := math.Inf(1)
	for k := range s.Weight {
		distance := 0.0
		for l, y := range s.At(k) {
			distance += (y - x[l]) * (y - x[l])
		}
		if distance < least {
			best, least = k, distance
		}
	}
	return best
}
