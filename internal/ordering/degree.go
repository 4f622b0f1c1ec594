package ordering

import (
	"context"
	"math"
)

// minimumDegree is the approximate minimum degree ordering of Amestoy, Davis and Duff (1996).
//
// An eliminated vertex becomes an element, which stands for the clique of the variables that it
// lists, so the graph never grows. Variables with the same neighbours merge into one of greater weight.
type minimumDegree struct {
	nodes []node
	lists []int32
	used  int32 // lists is free from here on
	queue buckets
	// Vertices from free on are a halo: they count in degrees, and are never eliminated.
	free      int32
	remaining int32 // the weight of all variables
	stamp     int32 // above every mark that is left from an earlier step
	hashHead  []int32
	order     []int32
}

// node is a variable, which lists its elements and then its variables, or an element.
type node struct {
	start, length int32
	elements      int32
	weight        int32 // of a variable: 0 once it is gone, and negated while it is in the new element
	degree        int32 // a variable's bound on its neighbours' weight; an element's weight
	mark          int32 // of an element: 0 once absorbed, or stamp plus its weight outside the new element
	member        int32 // the next in the ring of merged variables
	sameHash      int32
}

// pivotsPerCheck is how many eliminations pass between looks at the context.
const pivotsPerCheck = 64

// run orders the first free vertices of g. The result is valid until the next run.
func (m *minimumDegree) run(ctx context.Context, g Graph, free int) ([]int32, error) {
	n := g.Size()
	m.nodes, m.hashHead, m.order = resized(m.nodes, n), resized(m.hashHead, n), resized(m.order, free)[:0]
	m.lists = resized(m.lists, min(len(g.Adjacent)+len(g.Adjacent)/4+2*n, math.MaxInt32))
	m.used, m.free, m.remaining, m.stamp = int32(copy(m.lists, g.Adjacent)), int32(free), int32(n), 2
	m.queue.reset(free, n+1)
	for v := range int32(n) {
		m.nodes[v] = node{start: g.Start[v], length: g.Degree(v), weight: 1, degree: g.Degree(v), mark: 1, member: v}
		m.hashHead[v] = None
		if v < m.free {
			m.queue.insert(v, g.Degree(v))
		}
	}
	for step := 0; len(m.order) < free; step++ {
		if step%pivotsPerCheck == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		m.eliminate(m.queue.popLowest())
	}
	return m.order, nil
}

func (m *minimumDegree) list(v *node) []int32 { return m.lists[v.start : v.start+v.length] }

func (m *minimumDegree) eliminate(pivot int32) {
	m.output(pivot, m.nodes[pivot].weight)
	clique := m.formElement(pivot)
	largest := m.weighOutside(clique)
	for _, v := range clique {
		m.updateVariable(v, pivot, int32(len(clique)))
	}
	m.stamp += largest + 1
	m.mergeTwins(clique)
	m.requeue(pivot, clique)
}

// output appends a variable to the order, with all that have merged into it.
func (m *minimumDegree) output(v, weight int32) {
	m.nodes[v].weight = 0
	m.remaining -= weight
	for range weight {
		m.order, v = append(m.order, v), m.nodes[v].member
	}
}

// formElement gathers the pivot's neighbours, and absorbs the elements through which it reached them.
func (m *minimumDegree) formElement(pivot int32) []int32 {
	nodes, p := m.nodes, &m.nodes[pivot]
	start := p.start
	if p.elements > 0 {
		if int(m.used)+int(min(p.degree, m.remaining)) > len(m.lists) {
			m.compact()
		}
		start = m.used
	}
	own, clique := m.list(p), m.lists[start:start]
	for k := int32(0); k <= p.elements; k++ {
		variables := own[p.elements:]
		if k < p.elements {
			e := &nodes[own[k]]
			variables, e.mark, e.length = m.list(e), 0, 0
		}
		for _, v := range variables {
			if nodes[v].weight > 0 {
				nodes[v].weight = -nodes[v].weight
				clique = append(clique, v)
				if v < m.free {
					m.queue.remove(v)
				}
			}
		}
	}
	if p.elements > 0 {
		m.used += int32(len(clique))
	}
	p.start = start
	return clique
}

// weighOutside marks each element that touches the clique with its weight outside it, and returns
// a bound on those weights.
func (m *minimumDegree) weighOutside(clique []int32) (largest int32) {
	nodes := m.nodes
	if int(m.stamp) > math.MaxInt32-2*len(nodes)-2 {
		for i := range nodes {
			nodes[i].mark = min(nodes[i].mark, 1)
		}
		m.stamp = 2
	}
	stamp := m.stamp
	for _, v := range clique {
		variable := &nodes[v]
		for _, i := range m.lists[variable.start : variable.start+variable.elements] {
			if e := &nodes[i]; e.mark >= stamp {
				e.mark += variable.weight
			} else if e.mark != 0 {
				e.mark, largest = stamp+e.degree+variable.weight, max(largest, e.degree)
			}
		}
	}
	return largest
}

// updateVariable prunes the list of v, bounds its degree outside the new element, and files it
// under a hash of its list.
func (m *minimumDegree) updateVariable(v, pivot, hashes int32) {
	nodes, variable := m.nodes, &m.nodes[v]
	list, kept := m.list(variable), 0
	degree, hash := 0, uint32(0)
	for _, i := range list[:variable.elements] {
		e := &nodes[i]
		if e.mark > m.stamp {
			degree, hash = degree+int(e.mark-m.stamp), hash+uint32(i)
			list[kept] = i
			kept++
		} else {
			e.mark, e.length = 0, 0 // it lies wholly in the new element
		}
	}
	elements := kept
	for _, u := range list[variable.elements:] {
		if weight := nodes[u].weight; weight > 0 {
			degree, hash = degree+int(weight), hash+uint32(u)
			list[kept] = u
			kept++
		}
	}
	if kept == 0 && v < m.free {
		variable.length = 0
		m.output(v, -variable.weight)
		return
	}
	// The list has lost the pivot or one of its elements, so there is room for the new element.
	list[kept] = list[elements]
	list[elements] = list[0]
	list[0] = pivot
	variable.length, variable.elements, variable.degree = int32(kept+1), int32(elements+1), int32(min(int(variable.degree), degree))
	if v < m.free {
		bucket := uint64(hash*0x9E3779B1) * uint64(hashes) >> 32
		variable.sameHash, m.hashHead[bucket] = m.hashHead[bucket], v
		m.queue.key[v] = int32(hash) // v is out of the queue, so its key is free to use
	}
}

// mergeTwins merges the variables of the clique that have the same list.
func (m *minimumDegree) mergeTwins(clique []int32) {
	nodes, hash := m.nodes, m.queue.key
	for bucket, head := range m.hashHead[:len(clique)] {
		m.hashHead[bucket] = None
		for v := head; v != None; v = nodes[v].sameHash {
			kept := &nodes[v]
			for u := kept.sameHash; u != None && kept.weight != 0; u = nodes[u].sameHash {
				if twin := &nodes[u]; hash[u] == hash[v] && twin.weight != 0 && m.sameList(kept, twin) {
					kept.weight, twin.weight, twin.length = kept.weight+twin.weight, 0, 0
					kept.member, twin.member = twin.member, kept.member
				}
			}
		}
	}
}

// sameList borrows the sign of elements, which is otherwise never negative, as a mark.
func (m *minimumDegree) sameList(a, b *node) bool {
	if a.length != b.length || a.elements != b.elements {
		return false
	}
	flip := func() {
		for _, i := range m.list(a)[1:] {
			m.nodes[i].elements = ^m.nodes[i].elements
		}
	}
	flip()
	same := true
	for _, i := range m.list(b)[1:] {
		same = same && m.nodes[i].elements < 0
	}
	flip()
	return same
}

// requeue finishes the new element, and puts its variables back in the queue.
func (m *minimumDegree) requeue(pivot int32, clique []int32) {
	nodes, kept, total := m.nodes, clique[:0], int32(0)
	for _, v := range clique {
		if nodes[v].weight != 0 {
			nodes[v].weight = -nodes[v].weight
			kept, total = append(kept, v), total+nodes[v].weight
		}
	}
	for _, v := range kept {
		variable := &nodes[v]
		variable.degree = min(variable.degree+total, m.remaining) - variable.weight
		if v < m.free {
			m.queue.insert(v, variable.degree)
		}
	}
	nodes[pivot].length, nodes[pivot].degree = int32(len(kept)), total
}

// compact moves the live lists to the front. The head of each is swapped for its owner's
// complement, by which one pass over the lists finds them in order.
func (m *minimumDegree) compact() {
	for i := range m.nodes {
		if v := &m.nodes[i]; v.length > 0 {
			v.start, m.lists[v.start] = m.lists[v.start], ^int32(i)
		}
	}
	end := int32(0)
	for at := int32(0); at < m.used; at++ {
		if m.lists[at] < 0 {
			v := &m.nodes[^m.lists[at]]
			m.lists[at], v.start = v.start, end
			end += int32(copy(m.lists[end:], m.lists[at:at+v.length]))
			at += v.length - 1
		}
	}
	m.used = end
}
