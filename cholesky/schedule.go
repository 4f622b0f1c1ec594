package cholesky

import (
	"cmp"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// schedule divides the fronts among threads. Whole subtrees run side by side, and the fronts above
// them run one at a time, each on all threads. Every front receives its children in the same order
// under any schedule, which is why all give the same bits.
type schedule struct {
	threads, workers int
	subtrees         []int32 // their roots, in postorder like the branches of a solve
	top              []int32 // the other fronts and those roots, in postorder
	role             []role
}

type role uint8

const (
	onTop role = iota
	subtreeRoot
	inSubtree
)

const (
	minTaskCost    = 3e5 // less is not worth sharing
	tasksPerThread = 4
	topEfficiency  = 0.75 // of threads that share one front
)

func newSchedule(t *tree, threads int) *schedule {
	plan := &schedule{threads: parallel.Workers(threads, math.MaxInt), role: make([]role, len(t.fronts))}
	if plan.threads > 1 {
		if cut := cutTree(t, plan.threads); len(cut) > 1 {
			plan.subtrees = slices.Sorted(slices.Values(cut))
		}
	}
	plan.workers = parallel.Workers(plan.threads, len(plan.subtrees))
	for _, root := range plan.subtrees {
		for s := t.fronts[root].subtree; s < root; s++ {
			plan.role[s] = inSubtree
		}
		plan.role[root] = subtreeRoot
	}
	for s, role := range plan.role {
		if role != inSubtree {
			plan.top = append(plan.top, int32(s))
		}
	}
	return plan
}

// cutTree splits the costliest subtree again and again, and returns the cut that should finish first.
func cutTree(t *tree, threads int) []int32 {
	before := make([]float64, len(t.fronts)+1)
	for s := range t.fronts {
		f := &t.fronts[s]
		before[s+1] = before[s] + frontCost(f.pivots, int32(len(f.rows)))
	}
	cost := func(s int32) float64 { return before[s+1] - before[t.fronts[s].subtree] }
	var (
		cut, best []int32
		topTime   float64
		bestTime  = math.Inf(1)
	)
	// The subtrees that end at last and reach back to first.
	open := func(first, last int32) {
		for s := last; s >= first; s = t.fronts[s].subtree - 1 {
			if cost(s) >= minTaskCost && len(cut) < tasksPerThread*threads {
				cut = append(cut, s)
			} else {
				topTime += cost(s)
			}
		}
		slices.SortStableFunc(cut, func(a, b int32) int { return cmp.Compare(cost(b), cost(a)) })
	}
	open(0, int32(len(t.fronts)-1))
	loads := make([]float64, threads)
	for {
		clear(loads)
		for _, s := range cut {
			loads[slices.Index(loads, slices.Min(loads))] += cost(s)
		}
		// A deeper cut holds more fronts in memory, so it has to be clearly faster.
		if time := topTime + slices.Max(loads); time < 0.95*bestTime {
			best, bestTime = slices.Clone(cut), time
		}
		if len(cut) == 0 || topTime > bestTime {
			return best
		}
		s := cut[0]
		own := before[s+1] - before[s]
		topTime += own / max(1, min(topEfficiency*float64(threads), own/minTaskCost))
		cut = cut[1:]
		open(t.fronts[s].subtree, s-1)
	}
}

// layout places the fronts in one workspace.
//
// A front lives from the end of its first child until it is added to its parent, and in the
// inversion for the same span backwards. With parents and children at opposite ends of a region,
// both ends are stacks, and nothing is ever copied. The roots of subtrees outlive their workers'
// regions, and have places of their own at the start.
type layout struct {
	offset []int // for a front in a subtree, as if on worker 0
	region int   // of each worker
	total  int
}

func triangleSize(f *front) int { return kernel.TriangleSize(f.panels()) }

func squareSize(f *front) int { return tile * tile * f.panels() * f.panels() }

func (plan *schedule) layOut(t *tree, size func(*front) int) layout {
	offset, end := make([]int, len(t.fronts)), make([]uint8, len(t.fronts))
	var (
		used [inSubtree + 1][2]int
		peak [inSubtree + 1]int
	)
	for s := int32(len(t.fronts) - 1); s >= 0; s-- {
		f, role := &t.fronts[s], plan.role[s]
		if f.parent != none && role != subtreeRoot {
			end[s] = 1 - end[f.parent]
		}
		offset[s] = used[role][end[s]]
		used[role][end[s]] += size(f)
		peak[role] = max(peak[role], used[role][0]+used[role][1])
		release := func(s int32) {
			if plan.role[s] != subtreeRoot {
				used[plan.role[s]][end[s]] = offset[s]
			}
		}
		if t.opensParent(s) {
			release(f.parent)
		}
		if f.subtree == s {
			release(s)
		}
	}
	for s, role := range plan.role {
		if end[s] == 1 {
			offset[s] = peak[role] - offset[s] - size(&t.fronts[s])
		}
		if role != subtreeRoot {
			offset[s] += peak[subtreeRoot]
		}
	}
	return layout{offset, peak[inSubtree], peak[subtreeRoot] + max(peak[onTop], plan.workers*peak[inSubtree])}
}
