package mesh

import "slices"

// hilbertOrder returns the indices of n points in the order of a Hilbert curve through the box,
// so that points near in the order are near in the plane. If tie is not nil, it orders points in the same cell.
func hilbertOrder(n int, box Box, at func(i int) Point, tie func(i, j int32) int) []int32 {
	const cells = 1 << 16
	scale := (cells - 1) / box.Side()
	cell := func(offset float64) uint32 {
		if !(offset*scale > 0) {
			return 0
		}
		return uint32(min(offset*scale, cells-1))
	}
	keys := make([]uint64, n)
	for i := range keys {
		p := at(i).minus(box.Min)
		keys[i] = uint64(hilbertIndex(cell(p.X), cell(p.Y)))<<32 | uint64(i)
	}
	order := make([]int32, n)
	keys = sortByHighHalf(keys)
	first := 0 // of the run in one cell
	for i, key := range keys {
		order[i] = int32(uint32(key))
		if tie != nil && (i == n-1 || keys[i+1]>>32 != key>>32) {
			slices.SortFunc(order[first:i+1], tie)
			first = i + 1
		}
	}
	return order
}

// hilbertIndex returns the place of a cell along the curve through a grid of 2¹⁶ × 2¹⁶ cells.
func hilbertIndex(x, y uint32) (index uint32) {
	for level := 15; level >= 0; level-- {
		right, up := x>>level&1, y>>level&1
		index = index<<2 | (3*right ^ up)
		// The lower quadrants are transposed, and the right one of them is mirrored too. Masks spare the branches.
		lower := up - 1
		mirror := lower & -right
		change := (x^y)&lower ^ mirror
		x, y = x^change, y^change
	}
	return index
}

// sortByHighHalf is a stable radix sort on the upper 32 bits. It overwrites keys.
func sortByHighHalf(keys []uint64) []uint64 {
	const digitBits = 11
	spare := make([]uint64, len(keys))
	for shift := 32; shift < 64; shift += digitBits {
		var start [1<<digitBits + 1]int32
		for _, key := range keys {
			start[key>>shift%(1<<digitBits)+1]++
		}
		for d := 1; d < len(start); d++ {
			start[d] += start[d-1]
		}
		for _, key := range keys {
			d := key >> shift % (1 << digitBits)
			spare[start[d]] = key
			start[d]++
		}
		keys, spare = spare, keys
	}
	return keys
}
