package ordering

import "context"

// Choose orders a graph whose lists ascend.
func Choose(ctx context.Context, g Graph, threads int) (Elimination, error) {
	r := reduce(g)
	core, names := r.core()
	order, err := new(minimumDegree).run(ctx, core, core.Size())
	if err != nil {
		return Elimination{}, err
	}
	return Eliminate(g, r.expand(order, names)), ctx.Err()
}
