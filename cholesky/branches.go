package cholesky

// stretch is a run of leaves and a run of fronts.
type stretch struct {
	firstLeaf, endLeaf   int32
	firstFront, endFront int32
}

// branch is a stretch that no other column updates: whole subtrees, or leaves alone.
type branch struct {
	stretch
	first, end int32   // the pivots of its fronts
	outside    []int32 // the later rows that it updates
	offset     int     // of those, among the rows of all branches
}

// division cuts a solve into branches, which run side by side, and a trunk. It is the same for any number of threads,
// and so is the order of every sum.
type division struct {
	branches []branch
	trunk    []stretch
	outside  int
}

const (
	leastDivided = 50_000 // entries of the factor
	// Shares of the entries. Smaller branches would leave more to the trunk.
	largestSubtree = 0.3
	fullBranch     = 1.0 / 8
	leastBranch    = 1.0 / 64
)

func (s *Symbolic) divide() {
	fronts, d := s.tree.fronts, &s.tree.division
	before := make([]float64, len(fronts)+1)
	for i := range fronts {
		before[i+1] = before[i] + float64(fronts[i].blockOffset(fronts[i].blocks())+tile*fronts[i].size())
	}
	// An entry of a leaf takes as long as several of a block.
	weight := func(r stretch) float64 {
		return before[r.endFront] - before[r.firstFront] + 4*float64(s.columns.start[r.endLeaf]-s.columns.start[r.firstLeaf])
	}
	whole := stretch{endLeaf: int32(s.columns.count()), endFront: int32(len(fronts))}
	total := weight(whole)
	if total < leastDivided {
		d.trunk = []stretch{whole}
		return
	}
	inTrunk := func(i int32) bool {
		return i == none || weight(stretch{fronts[fronts[i].subtree].firstLeaf, fronts[i].endLeaf, fronts[i].subtree, i + 1}) > largestSubtree*total
	}
	var open stretch
	cut := func(asBranch bool) {
		if asBranch && weight(open) >= leastBranch*total {
			d.branches = append(d.branches, branch{stretch: open})
		} else if open.endLeaf > open.firstLeaf || open.endFront > open.firstFront {
			d.trunk = append(d.trunk, open)
		}
		open.firstLeaf, open.firstFront = open.endLeaf, open.endFront
	}
	for i := range whole.endFront {
		if !inTrunk(i) {
			if open.endLeaf, open.endFront = fronts[i].endLeaf, i+1; inTrunk(fronts[i].parent) && weight(open) >= fullBranch*total {
				cut(true)
			}
			continue
		}
		for cut(true); open.endLeaf < fronts[i].endLeaf; {
			if open.endLeaf++; open.endLeaf == fronts[i].endLeaf || weight(open) >= fullBranch*total {
				cut(true)
			}
		}
		open.endFront++
		cut(false)
	}
	cut(true)
	s.findOutside()
}

func (s *Symbolic) findOutside() {
	fronts, d := s.tree.fronts, &s.tree.division
	seenBy := make([]int32, s.Size())
	for k := range d.branches {
		b := &d.branches[k]
		b.first = fronts[b.firstFront].first
		if b.end = int32(s.Size()); int(b.endFront) < len(fronts) {
			b.end = fronts[b.endFront].first
		}
		add := func(rows []int32) {
			for _, row := range rows {
				if row >= b.end && seenBy[row] != int32(k+1) {
					seenBy[row], b.outside = int32(k+1), append(b.outside, row)
				}
			}
		}
		add(s.columns.row[s.columns.start[b.firstLeaf]:s.columns.start[b.endLeaf]])
		for i := b.firstFront; i < b.endFront; i++ {
			add(fronts[i].rows)
		}
		b.offset, d.outside = d.outside, d.outside+len(b.outside)
	}
}
