package ordering

import "context"

// worthDissecting is the number of operations for each edge above which nested dissection is
// tried. About there, what it saves in a hundred factorisations pays for its own time.
const worthDissecting = 250

// Choose orders a graph whose lists ascend. After the reductions, it orders what is left by minimum
// degree and, if that leaves much work, by nested dissection, and keeps the one with fewer operations.
func Choose(ctx context.Context, g Graph, threads int) (Elimination, error) {
	r := reduce(g)
	if err := ctx.Err(); err != nil {
		return Elimination{}, err
	}
	core, names := r.core()
	order, err := new(minimumDegree).run(ctx, core, core.Size())
	if err != nil {
		return Elimination{}, err
	}
	best := Eliminate(g, r.expand(order, names))
	_, operations := best.Work()
	if core.Size() <= leafSize || operations < worthDissecting*float64(len(g.Adjacent)) {
		return best, ctx.Err()
	}
	if order, err = dissect(ctx, core, threads); err != nil {
		return Elimination{}, err
	}
	dissected := Eliminate(g, r.expand(order, names))
	if _, fewer := dissected.Work(); fewer < operations {
		best = dissected
	}
	return best, ctx.Err()
}
