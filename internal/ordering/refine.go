package ordering

import "math/bits"

const (
	gainKeys    = 128 // gains are rounded to so many steps
	maxPasses   = 20
	maxPatience = 400 // moves without a new best
)

// refine improves a separator in the manner of Fiduccia and Mattheyses, pushing it towards each
// side in turn until neither helps.
func (s *separatorSearch) refine(g *weighted, b *bisection) {
	to := left
	if b.weight[right] < b.weight[left] {
		to = right
	}
	s.pull = resized(s.pull, g.Size())
	for pass, failures := 0, 0; pass < maxPasses && failures < 2; pass, to = pass+1, 1-to {
		if failures++; s.push(g, b, to) {
			failures = 0
		}
	}
}

// push moves vertices from the separator to one side, which pulls their neighbours on the other
// side into it. It takes the cheapest move even at a loss, to get over ridges, and in the end
// returns to the best bisection that it met. It reports whether that is a new one.
func (s *separatorSearch) push(g *weighted, b *bisection, to uint8) bool {
	from, part, pull := 1-to, b.part, s.pull
	shift := bits.Len32(uint32(g.total)/uint32(g.Size())/4) & 31 // a step is a part of the mean weight
	key := func(v int32) int32 {
		return max(0, min(gainKeys-1, gainKeys/4+(pull[v]-g.weight[v])>>shift))
	}
	enter := func(v int32) {
		sum := int32(0)
		for _, u := range g.Neighbours(v) {
			sum += g.weight[u] & -int32(oneIf(part[u] == from))
		}
		pull[v] = sum
		s.queue.insert(v, key(v))
	}
	s.queue.reset(g.Size(), gainKeys)
	for _, v := range b.separator {
		enter(v)
	}
	// Every vertex that enters the separator is appended to its list, and so can be put back.
	moves, weight, best := s.moves[:0], b.weight, cost(b.weight)
	bestMoves, bestEntered := 0, len(b.separator)
	patience := min(2*len(b.separator), maxPatience)
	for weight[middle] > 0 && weight[from] > 0 && len(moves)-bestMoves <= patience {
		v := s.queue.popLowest()
		part[v], moves = to, append(moves, v)
		weight[to], weight[middle], weight[from] = weight[to]+g.weight[v], weight[middle]+pull[v]-g.weight[v], weight[from]-pull[v]
		for _, u := range g.Neighbours(v) {
			if part[u] != from {
				continue
			}
			for _, w := range g.Neighbours(u) {
				if part[w] == middle {
					pull[w] -= g.weight[u]
					if k := key(w); k != s.queue.key[w] {
						s.queue.remove(w)
						s.queue.insert(w, k)
					}
				}
			}
			part[u], b.separator = middle, append(b.separator, u)
			enter(u)
		}
		if c := cost(weight); c < best {
			best, b.weight, bestMoves, bestEntered = c, weight, len(moves), len(b.separator)
		}
	}
	for _, v := range moves[bestMoves:] {
		part[v] = middle
	}
	for _, v := range b.separator[bestEntered:] {
		part[v] = from
	}
	kept := b.separator[:0]
	for _, v := range b.separator[:bestEntered] {
		if part[v] == middle {
			kept = append(kept, v)
		}
	}
	b.separator, s.moves = kept, moves
	return bestMoves > 0
}
