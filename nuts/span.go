package nuts

// A span is what the U-turn criterion needs to know of a stretch of trajectory: the momenta at its
// ends, in the order in which they were reached, and the sum of all its momenta.
type span struct{ first, last, sum []float64 }

func newSpan(dim int) span {
	return span{make([]float64, dim), make([]float64, dim), make([]float64, dim)}
}

// reset makes s a single point.
func (s *span) reset(momentum []float64) {
	copy(s.first, momentum)
	copy(s.last, momentum)
	copy(s.sum, momentum)
}

// reverse swaps the ends.
func (s *span) reverse() { s.first, s.last = s.last, s.first }

// join extends s by next, which it spoils, and reports whether the whole has made a U-turn.
//
// A stretch has turned when the momentum at either end points against the sum. That is asked of the
// whole, and of each part with the nearest point of the other: without those two, a trajectory that has
// come almost full circle passes for a straight one.
func (s *span) join(next *span) (turned bool) {
	n := len(s.sum)
	sum, first, last := s.sum, s.first[:n], s.last[:n]
	nextSum, nextFirst, nextLast := next.sum[:n], next.first[:n], next.last[:n]
	var wholeFrom, wholeTo, earlyFrom, earlyTo, lateFrom, lateTo float64
	for i := range sum {
		whole, early, late := sum[i]+nextSum[i], sum[i]+nextFirst[i], last[i]+nextSum[i]
		wholeFrom += whole * first[i]
		wholeTo += whole * nextLast[i]
		earlyFrom += early * first[i]
		earlyTo += early * nextFirst[i]
		lateFrom += late * last[i]
		lateTo += late * nextLast[i]
		sum[i] = whole
	}
	s.last, next.last = next.last, s.last
	return wholeFrom <= 0 || wholeTo <= 0 || earlyFrom <= 0 || earlyTo <= 0 || lateFrom <= 0 || lateTo <= 0
}
