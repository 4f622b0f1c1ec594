package predict

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
)

// Fit is a finished fit with its data.
type Fit struct {
	System *system.System
	Result *engine.Result
	engine.Config
}

// gaussian reports whether the result is a mixture of Gaussians to which an evaluator can return.
func (f Fit) gaussian() bool { return f.Result.Draws == nil && f.Result.Components[0].State != nil }

// Field returns the posterior without the data.
func (f Fit) Field(ctx context.Context) (*Field, error) {
	switch {
	case f.Result.Draws != nil:
		return &Field{Nodes: f.System.Nodes, Draws: f.thinDraws()}, nil
	case f.gaussian():
		return f.mix(ctx, f.thin(f.Result.Components), nil)
	}
	if field, err := f.mixGroups(ctx); field != nil || engine.Fatal(ctx, err) {
		return field, err
	}
	draws, err := f.drawGroups(ctx)
	return &Field{Nodes: f.System.Nodes, Draws: draws}, err
}

// drawCount returns how many draws of the nodes to keep.
func (f Fit) drawCount(most int) int {
	const bytes, least = 32 << 20, 1000
	return min(most, max(bytes/4/f.System.Nodes, least))
}

func (f Fit) thinDraws() *Draws {
	all, hypers := f.Result.Draws, f.System.Hypers
	total := all.Len() * len(all.Chains)
	count := f.drawCount(min(total, 8000))
	draws := &Draws{Center: all.Center, Deviations: make([]float32, 0, count*len(all.Center))}
	setting := hypers.NewSetting()
	for k := range count {
		chain, i := k*total/count/all.Len(), k*total/count%all.Len()
		setting.Set(f.Result.Chains.Chains[chain].Draws[i*all.Thin][:hypers.Dim()])
		draws.Deviations, draws.Working = append(draws.Deviations, all.At(chain, i)...), append(draws.Working, setting.Working...)
	}
	return draws
}

// mix returns the mixture of the Gaussians at some points. Unless marginals is nil, it sets their moments there.
func (f Fit) mix(ctx context.Context, kept []engine.Component, marginals []laplace.Moments) (*Field, error) {
	s := f.System
	each := 8 * int64(2*len(s.Shape.Pattern.Row)+s.Nodes)
	if err := system.CheckMemory(s.ThreadedBytes(1)+int64(len(kept))*each, f.MemoryLimit); err != nil {
		return nil, err
	}
	field := &Field{Nodes: s.Nodes, Shape: s.Shape, Dense: s.Design.Width, Components: make([]*Component, len(kept))}
	atMode := f.Result.Method == engine.ModeMethod
	var bends []pick
	err := f.revisit(ctx, kept, func(k int, a laplace.Approximation) (_ func(), err error) {
		c := &Component{Weight: kept[k].Weight, Working: slices.Clone(a.Working), Mean: a.Mean()}
		field.Components[k] = c
		covariance := slices.Clone(a.Covariance)
		c.covariance.value.Store(&covariance)
		if atMode {
			copy(c.Mean, a.Mode)
		} else if !s.Likelihood.Quadratic {
			second, third := a.Cumulants()
			if k == 0 {
				bends = pickBends(ctx, a, s.Nodes, second, third)
				field.Bends = bendRows(a.Design, s.Nodes, bends)
			}
			for _, b := range bends {
				c.Second, c.Third = append(c.Second, b.weight*second[b.row]), append(c.Third, b.weight*third[b.row])
			}
		}
		if marginals != nil {
			marginals[k] = a.Marginals()
		}
		c.Precision = a.Precision()
		return nil, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return field, field.dropSlightBends(ctx)
}
