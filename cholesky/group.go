package cholesky

import (
	"cmp"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/ordering"
)

// The costs below are rough processor cycles for two factorisations, a selected inverse and four
// solves, which is about what a fit asks for at each step. They only choose among equivalent plans,
// and are the same on every machine.

// columnCost is that of a sparse column with so many entries below its diagonal.
func columnCost(below int32) float64 {
	c := float64(below)
	return 80 + 25*c + 3*c*c
}

// borderCost is what a border of so many rows adds to that.
func borderCost(below int32, border int) float64 {
	return float64(border) * (15 + 15*float64(below) + 0.5*float64(border))
}

// frontCost is that of a front with so many pivots and further rows.
func frontCost(pivots, updates int32) float64 {
	w, u := float64(pivots), float64(updates)+4
	return 2000 + 150*w + 0.2*(w*u*u+w*w*u+w*w*w/3) + u*u + 5*w*(u+w/2)
}

const (
	shortColumn  = 6 // a front never pays on columns of this many entries
	longestLeaf  = 64
	bundlePivots = 32 // siblings are bundled up to this width
)

// group is a set of columns that are eliminated together.
type group struct {
	pivots, updates int32
	parent          int32 // a later group, or none
	mergedInto      int32 // a later group, or none
	hasChildren     bool
	leaf            bool // stays a sparse column, and updates its parent's front directly
}

// grouping divides the columns of the factor among groups.
type grouping struct {
	groups  []group
	groupOf []int32
}

// chooseGroups returns nil if the factor is cheapest with no fronts at all.
func chooseGroups(e ordering.Elimination, border int) *grouping {
	sparseCost, longest, values := 0.0, int32(0), int64(0)
	for _, below := range e.Below {
		sparse := max(below-int32(border), 0)
		sparseCost, longest = sparseCost+columnCost(sparse)+borderCost(sparse, border), max(longest, below)
		values += int64(1+border) + int64(below)
	}
	fits := values < math.MaxInt32
	if fits && sparseCost <= float64(len(e.Below))*columnCost(shortColumn) && longest < 100 {
		return nil
	}
	g := supernodes(e)
	g.amalgamate()
	if fits && sparseCost <= g.cost() {
		return nil
	}
	return g
}

// supernodes groups the chains of columns that have the same rows below them.
func supernodes(e ordering.Elimination) *grouping {
	n := len(e.Parent)
	g := &grouping{groups: make([]group, 0, n), groupOf: make([]int32, n)}
	continued := make([]bool, n)
	for j := n - 1; j >= 0; j-- {
		p := e.Parent[j]
		if p != none && !continued[p] && e.Below[j] == e.Below[p]+1 {
			continued[p], g.groupOf[j] = true, g.groupOf[p]
			g.groups[g.groupOf[j]].pivots++
			continue
		}
		next := group{pivots: 1, updates: e.Below[j], parent: none, mergedInto: none}
		if p != none {
			next.parent = g.groupOf[p]
			g.groups[next.parent].hasChildren = true
		}
		g.groupOf[j], g.groups = int32(len(g.groups)), append(g.groups, next)
	}
	// They were found from the top down.
	slices.Reverse(g.groups)
	last := int32(len(g.groups) - 1)
	for j, id := range g.groupOf {
		g.groupOf[j] = last - id
	}
	for id := range g.groups {
		if p := &g.groups[id].parent; *p != none {
			*p = last - *p
		}
	}
	return g
}

func (g *group) canBeLeaf() bool { return g.pivots == 1 && !g.hasChildren }

func (g *group) cost() float64 {
	if g.leaf {
		return columnCost(g.updates)
	}
	return frontCost(g.pivots, g.updates)
}

func (g *grouping) cost() float64 {
	total := 0.0
	for id := range g.groups {
		if g.groups[id].mergedInto == none {
			total += g.groups[id].cost()
		}
	}
	return total
}

// amalgamate merges groups from the bottom up, wherever the zeros that a merger stores cost less
// than the front that it saves.
func (g *grouping) amalgamate() {
	parents := make([]int32, len(g.groups))
	for id := range parents {
		parents[id] = g.groups[id].parent
	}
	tree := newChildren(parents)
	var family, roots []int32
	for id := range int32(len(parents)) {
		family = family[:0]
		for child := range tree.of(id) {
			family = append(family, child)
		}
		reach := g.groups[id].pivots + g.groups[id].updates // no child updates an adopted sibling
		g.adopt(id, family)
		g.bundle(family, reach)
		if parents[id] == none {
			roots = append(roots, id)
		}
	}
	g.bundle(roots, 0)
}

// adopt merges into a group those of its children that gain by it, and marks the leaves.
func (g *grouping) adopt(id int32, family []int32) {
	parent := &g.groups[id]
	if len(family) <= bundlePivots {
		// The child with the most rows brings the fewest zeros.
		family = slices.Clone(family)
		slices.SortStableFunc(family, func(a, b int32) int { return cmp.Compare(g.groups[b].updates, g.groups[a].updates) })
	}
	for _, c := range family {
		child := &g.groups[c]
		child.leaf = child.canBeLeaf() && child.updates <= longestLeaf && columnCost(child.updates) < frontCost(1, child.updates)
		if frontCost(parent.pivots+child.pivots, parent.updates) < parent.cost()+child.cost() {
			child.mergedInto, child.leaf = id, false
			parent.pivots += child.pivots
		}
	}
}

// bundle joins narrow siblings whose rows cover much of their parent's front, as when many groups
// share the same covariates. One product then stands for many updates of low rank.
func (g *grouping) bundle(family []int32, parentSize int32) {
	share := frontCost(bundlePivots, parentSize) / bundlePivots
	open := int32(none)
	for _, c := range family {
		child := &g.groups[c]
		if child.mergedInto != none || len(family) < bundlePivots/4 || child.cost() <= share*float64(child.pivots) {
			continue
		}
		if open != none && g.groups[open].pivots+child.pivots <= bundlePivots {
			g.groups[open].mergedInto, g.groups[open].leaf, child.leaf = c, false, false
			child.pivots, child.updates = child.pivots+g.groups[open].pivots, parentSize
		}
		open = c
	}
}

// resolve makes groupOf and every parent name groups that were not merged into another.
func (g *grouping) resolve() {
	final := func(id int32) int32 {
		if id != none && g.groups[id].mergedInto != none {
			return g.groups[id].mergedInto
		}
		return id
	}
	for id := len(g.groups) - 1; id >= 0; id-- {
		own := &g.groups[id]
		own.mergedInto, own.parent = final(own.mergedInto), final(own.parent)
	}
	for j, id := range g.groupOf {
		g.groupOf[j] = final(id)
	}
}
