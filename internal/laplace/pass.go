package laplace

import (
	"context"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
)

// A pass does some work on the rows from first to before last, and returns their share of a sum.
type pass func(e *Evaluator, room *system.Room, first, last int) float64

// call holds the arguments of work that the team shares.
type call struct {
	*Evaluator
	ctx    context.Context
	pass   pass
	vector []float64
}

func (c call) allRows() {
	parallel.Chunks(c.team, len(c.eta), system.Chunk, c, func(c call, worker, first, last int) {
		if c.ctx.Err() == nil {
			c.sums[first/system.Chunk] = c.pass(c.Evaluator, &c.rooms[worker], first, last)
		}
	})
}

// overRows runs a pass on every chunk of rows, and adds the results in a fixed order.
func (e *Evaluator) overRows(ctx context.Context, p pass) (float64, error) {
	call{Evaluator: e, ctx: ctx, pass: p}.allRows()
	return kernel.Sum(e.sums), ctx.Err()
}

// briefly is overRows for a pass that is not worth cancelling.
func (e *Evaluator) briefly(p pass) float64 {
	sum, _ := e.overRows(context.Background(), p)
	return sum
}

// height returns the sum of a pass and the log prior at x, and sets the prior's score there.
func (e *Evaluator) height(ctx context.Context, p pass, x []float64) (float64, error) {
	parallel.Both(e.team, call{e, ctx, p, x}, call.allRows, func(c call) { c.priorHeight = c.prior.Score(c.vector, c.priorScore) })
	return kernel.Sum(e.sums) + e.priorHeight, ctx.Err()
}
