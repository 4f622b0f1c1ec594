package gmrf

import (
	"context"
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Seasonal is a pattern that drifts: every sum of Period consecutive values is N(0, sd²) (Rue and Held, 2005).
// It is neither scaled nor constrained, and the fixed patterns that sum to zero have a flat prior.
// It takes an Index, Values or Dates, and has a node at every step from the first time to the last.
type Seasonal struct {
	// Period is the number of steps in a cycle, at least 2.
	Period int
	// N, Step and Calendar are as in AR1.
	N        int
	Step     float64
	Calendar Calendar
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
}

// Compile implements Field.
func (f Seasonal) Compile(_ context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	period := f.Period
	if period < 2 {
		return nil, fault.Input("its period is %d, and must be 2 or more steps", period)
	}
	axis, err := layout{f.N, f.Step, f.Calendar}.grid(data)
	if err != nil {
		return nil, err
	}
	if axis.N < period {
		return nil, fault.Input("its %v do not span a period of %d steps: a cyclic walk can take a part of a cycle", axis, period)
	}
	if err := data.checkMemory(float64(axis.N)*float64(period), "use a cyclic walk for a long period"); err != nil {
		return nil, err
	}
	s, err := axis.lay(fmt.Sprintf("seasonal of period %d", period), func(a *Axis) (*Structure, error) { return movingSums(a.N, period) })
	if err != nil {
		return nil, err
	}
	flat := csr.NewBuilder(period-1, axis.N, 2*axis.N)
	for season := range period - 1 {
		for i := season; i < axis.N; i += period {
			if flat.Add(i, 1); i+1 < axis.N {
				flat.Add(i+1, -1)
			}
		}
		flat.EndRow()
	}
	s.Hypers, s.Flat = []prior.Hyper{sd}, flat.Matrix()
	s.describe = func() Description { return Description{Kind: "seasonal", Axis: axis, Order: period} }
	return s, nil
}

// movingSums returns the structure SᵀS/sd², where S takes the sums. With cⱼ nodes in season j, the
// pseudo-determinant of SᵀS is that of its null space's Gram matrix, Πcⱼ·Σ1/cⱼ.
func movingSums(n, period int) (*Structure, error) {
	if err := checkEntries(float64(n)*float64(period), "use a cyclic walk for a long period"); err != nil {
		return nil, err
	}
	pattern := bandPattern(n, period-1)
	shared := make([]float64, len(pattern.Row))
	for j := range n {
		for e := pattern.ColumnStart[j]; e < pattern.ColumnStart[j+1]; e++ {
			shared[e] = float64(min(j, n-period) - max(int(pattern.Row[e])-period+1, 0) + 1)
		}
	}
	logProduct, inverses := 0.0, 0.0
	for season := range period {
		count := float64((n - season + period - 1) / period)
		logProduct, inverses = logProduct+math.Log(count), inverses+1/count
	}
	return (&scaled{shared, n - period + 1, logProduct + math.Log(inverses)}).structure(pattern), nil
}
