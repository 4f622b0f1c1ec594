package likelihood

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// levels indexes a column of counts by its distinct values, so that what depends on the count alone is computed once.
type levels struct {
	distinct []float64 // in increasing order
	level    []int32   // for each row
}

func newLevels(counts []float64) levels {
	const few = 256 // counts below this are indexed directly
	var small [few]int32
	var l levels
	for _, k := range counts {
		if k < few {
			if small[int(k)] != 0 {
				continue
			}
			small[int(k)] = 1
		}
		l.distinct = append(l.distinct, k)
	}
	slices.Sort(l.distinct)
	l.distinct = slices.Clone(slices.Compact(l.distinct))
	for level, k := range l.distinct {
		if k < few {
			small[int(k)] = int32(level)
		}
	}
	l.level = make([]int32, len(counts))
	for row, k := range counts {
		if k < few {
			l.level[row] = small[int(k)]
		} else {
			level, _ := slices.BinarySearch(l.distinct, k)
			l.level[row] = int32(level)
		}
	}
	return l
}

// multisets holds log Γ(size+k)/(Γ(size) k!) for each level k, and its derivative in log size.
type multisets struct {
	levels
	logCount, slope []float64
}

// update steps from one level to the next by the recurrence in k, and starts afresh after a long gap.
func (m *multisets) update(size float64) {
	if m.logCount == nil {
		m.logCount, m.slope = make([]float64, len(m.distinct)), make([]float64, len(m.distinct))
	}
	const longGap = 12
	k, slope := 0.0, 0.0
	for level, next := range m.distinct {
		ratio := 1.0
		if next-k > longGap {
			k, slope = next, logRising(size, next, math.Log(size), math.Log1p(next/size), true).D1
		}
		for ; k < next; k++ {
			ratio *= (size + k) / (k + 1)
			slope += size / (size + k)
		}
		m.logCount[level], m.slope[level] = ratio, slope
	}
	kernel.Log(m.logCount, m.logCount)
	k, sum := 0.0, 0.0
	for level, next := range m.distinct {
		if sum += m.logCount[level]; next-k > longGap {
			sum = special.LogChoose(next, size) - math.Log1p(next/size)
		}
		k, m.logCount[level] = next, sum
	}
}

// logRising returns log Γ(a+k) - log Γ(a) and its derivatives in log a, given log a and growth = log(1+k/a).
// Written with Stirling's formula, it stays precise for an a far above k.
func logRising(a, k, logA, growth float64, slopes bool) jet {
	if k == 0 {
		return jet{}
	}
	top, bottom := special.StirlingOfLog.Jet(logA+growth), special.StirlingOfLog.Jet(logA)
	value := (a-0.5)*growth + k*(logA+growth-1)
	if !slopes {
		return jet{Value: value + top.Value - bottom.Value}
	}
	inverse := 1 / (a + k)
	p, q := a*inverse, k*inverse
	leading := jet{value, a*growth + q/2, a*(growth-q) - p*q/2, a*(growth-2*q+p*q) - p*q*(q-p)/2}
	return plus(plus(leading, 1, compose(jet(top), jet{0, p, p * q, p * q * (q - p)})), -1, jet(bottom))
}
