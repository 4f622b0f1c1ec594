package gmrf

import (
	"context"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/fault"
)

// allowance is what a factor may take that a field needs for itself. The zero value is one thread and maxFactorBytes.
type allowance struct {
	threads int
	bytes   int64
}

// maxFactorBytes limits every such factor. That of a fit is always larger.
const maxFactorBytes = 4 << 30

func (d Data) allowance() allowance { return allowance{d.Threads, d.MemoryLimit} }

// analyze refuses a factor that is too large, before it is allocated. Factorizations is that of cholesky.Options.
func (a allowance) analyze(ctx context.Context, pattern cholesky.Pattern, factorizations int) (*cholesky.Symbolic, error) {
	symbolic, err := cholesky.AnalyzePattern(ctx, pattern, cholesky.Options{Threads: max(a.threads, 1), Factorizations: factorizations})
	if err != nil {
		return nil, err
	}
	need := float64(symbolic.Bytes())
	if need > maxFactorBytes {
		return nil, &fault.LimitError{What: "bytes for the field's own factor", Need: need, Limit: maxFactorBytes}
	}
	return symbolic, fault.CheckMemory(need, a.bytes, "use a smaller or sparser graph, mesh or matrix")
}

// factorizeOnce returns a factor that will take no other matrix.
func (a allowance) factorizeOnce(ctx context.Context, pattern cholesky.Pattern, values []float64) (*cholesky.Factor, error) {
	symbolic, err := a.analyze(ctx, pattern, 1)
	if err != nil {
		return nil, err
	}
	factor := symbolic.NewFactor()
	return factor, factor.FactorizeValues(ctx, values)
}
