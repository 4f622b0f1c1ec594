package ordering

import (
	"context"
	"math"
)

const (
	// worthDissecting is the number of operations for each edge at which what nested dissection
	// saves in a hundred factorisations pays for its own time.
	worthDissecting = 250
	// largeMesh is the size from which nested dissection beats minimum degree on a mesh.
	largeMesh = 25_000
)

// Choose orders a graph whose lists ascend. After the reductions, it orders what is left by the
// method that is likely to suit: nested dissection for a large mesh, and minimum degree otherwise.
// If the work that results speaks for the other method, it tries both and keeps the better.
// The order is to serve that many factorisations.
func Choose(ctx context.Context, g Graph, threads, factorizations int) (Elimination, error) {
	r, err := reduce(ctx, g)
	if err != nil {
		return Elimination{}, err
	}
	core, names := r.core()
	if err := ctx.Err(); err != nil {
		return Elimination{}, err
	}
	try := func(byDissection bool) (e Elimination, operations float64, err error) {
		var order []int32
		if byDissection {
			order, err = dissect(ctx, core, threads)
		} else {
			order, err = new(minimumDegree).run(ctx, core, core.Size())
		}
		if err == nil {
			e, err = eliminate(ctx, g, r.expand(order, names))
		}
		_, operations = e.Work()
		return e, operations, err
	}
	mesh := isLargeMesh(core)
	if err := ctx.Err(); err != nil {
		return Elimination{}, err
	}
	best, operations, err := try(mesh)
	threshold := worthDissecting * float64(len(g.Adjacent))
	if !mesh {
		threshold *= 100 / float64(min(factorizations+2, 100)) // one of them is inverted
	}
	if heavy := operations >= threshold; err != nil || heavy == mesh || core.Size() <= leafSize {
		return best, err
	}
	other, fewer, err := try(!mesh)
	if fewer < operations {
		best = other
	}
	return best, err
}

// isLargeMesh tells by the width of one sweep. A chain or a strip is narrower than a mesh, and a
// graph with no geometry is wider.
func isLargeMesh(g Graph) bool {
	n := g.Size()
	if n < largeMesh {
		return false
	}
	var b bisection
	new(separatorSearch).sweep(&weighted{Graph: g, weight: filled(n, 1), total: int32(n)}, &b, 0)
	width := float64(b.weight[middle])
	return width >= math.Sqrt(float64(n))/2 && width <= float64(n)/20
}
