//go:build !purego

package kernel

// Rows move between a child and its parent in runs. The rows of a run share a vector on both
// sides, so one permutation carries a whole column of it.

// nextRun returns the end of the run that starts at row from of the child.
func nextRun(index []uint16, from, lanes int) int {
	end, limit := from+1, min(len(index), from|(lanes-1)+1)
	for end < limit && int(index[end]^index[from]) < lanes {
		end++
	}
	return end
}

// A permutation has a byte for each element that the instruction moves, with the top bit set if
// it is taken. AVX2 moves a value as two elements of 32 bits.
func takeAVX512(to, from int) uint64 { return uint64(0x80|from&7) << (8 * (to & 7)) }
func takeAVX2(to, from int) uint64   { return uint64(0x8180|from&3*0x0202) << (16 * (to & 3)) }

func extendAdd(parent, child Panels, index []uint16) {
	if !hasAVX2 {
		extendAddGo(parent, child, index)
		return
	}
	for from, end := 0, 0; from < len(index); from = end {
		var lanes uint64
		if hasAVX512 {
			end = nextRun(index, from, 8)
			for i := from; i < end; i++ {
				lanes |= takeAVX512(int(index[i]), i)
			}
			extendAVX512(child.vector(from&^7), parent.vector(int(index[from])&^7), &index[0], end, lanes)
		} else {
			end = nextRun(index, from, 4)
			for i := from; i < end; i++ {
				lanes |= takeAVX2(int(index[i]), i)
			}
			extendAVX2(child.vector(from&^3), parent.vector(int(index[from])&^3), &index[0], end, lanes)
		}
	}
}

func extract(child, parent Panels, index []uint16) {
	if !hasAVX2 {
		extractGo(child, parent, index)
		return
	}
	for from, end := 0, 0; from < len(index); from = end {
		var lanes uint64
		if hasAVX512 {
			end = nextRun(index, from, 8)
			for i := from; i < end; i++ {
				lanes |= takeAVX512(i, int(index[i]))
			}
			if to, source := child.vector(from&^7), parent.vector(int(index[from])&^7); from&7 == 0 {
				extractAVX512(to, source, &index[0], len(index), lanes)
			} else {
				extractMoreAVX512(to, source, &index[0], len(index), lanes)
			}
		} else {
			end = nextRun(index, from, 4)
			for i := from; i < end; i++ {
				lanes |= takeAVX2(i, int(index[i]))
			}
			if to, source := child.vector(from&^3), parent.vector(int(index[from])&^3); from&3 == 0 {
				extractAVX2(to, source, &index[0], len(index), lanes)
			} else {
				extractMoreAVX2(to, source, &index[0], len(index), lanes)
			}
		}
	}
}

// vector returns the address of a row's first entry.
func (p Panels) vector(row int) *float64 { return &p.Data[p.Index(row, 0)] }
