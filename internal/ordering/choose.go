package ordering

import "context"

// worthDissecting is the number of operations for each edge above which nested dissection is
// tried. About there, what it saves in a hundred factorisations pays for its own time.
const worthDissecting = 250

// Choose orders a graph whose lists ascend. After the reductions, it orders what is left by minimum
// degree and, if that leaves much work, by nested dissection, and keeps the one with fewer operations.
func Choose(ctx context.Context, g Graph, threads int) (Elimination, error) {
	r, err := reduce(ctx, g)
	if err != nil {
		return Elimination{}, err
	}
	core, names := r.core()
	finish := func(coreOrder []int32, err error) (Elimination, error) {
		if err != nil {
			return Elimination{}, err
		}
		return eliminate(ctx, g, r.expand(coreOrder, names))
	}
	best, err := finish(new(minimumDegree).run(ctx, core, core.Size()))
	if err != nil || core.Size() <= leafSize {
		return best, err
	}
	_, operations := best.Work()
	if operations < worthDissecting*float64(len(g.Adjacent)) {
		return best, nil
	}
	dissected, err := finish(dissect(ctx, core, threads))
	if _, fewer := dissected.Work(); fewer < operations {
		best = dissected
	}
	return best, err
}
