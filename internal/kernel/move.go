package kernel

// ExtendAdd adds the lower triangle of child to parent, entry (i, j) to entry (index[i], index[j]).
// The indices must ascend. Above their diagonals, the diagonal tiles of parent become unspecified.
func ExtendAdd(parent, child Panels, index []uint16) {
	if len(index) > 0 {
		requireIndexed(parent, child, index)
		extendAdd(parent, child, index)
	}
}

func extendAddGo(parent, child Panels, index []uint16) {
	for i, row := range index {
		to, from := parent.Data[parent.Index(int(row), 0):], child.Data[child.Index(i, 0):]
		for j, column := range index[:i+1] {
			to[Tile*int(column)] += from[Tile*j]
		}
	}
}

// Extract sets entry (i, j) of the square child to entry (index[i], index[j]) of parent.
// The indices must ascend. The rows that fill up the last panel of child become unspecified.
func Extract(child, parent Panels, index []uint16) {
	if len(index) > 0 {
		requireIndexed(parent, child, index)
		extract(child, parent, index)
	}
}

func extractGo(child, parent Panels, index []uint16) {
	for i, row := range index {
		to, from := child.Data[child.Index(i, 0):], parent.Data[parent.Index(int(row), 0):]
		for j, column := range index {
			to[Tile*j] = from[Tile*int(column)]
		}
	}
}

func requireIndexed(parent, child Panels, index []uint16) {
	last := index[0]
	for _, i := range index[1:] {
		if i <= last {
			panic("kernel: the indices do not ascend")
		}
		last = i
	}
	parent.require(PanelsFor(int(last)+1), int(last)+1)
	child.require(PanelsFor(len(index)), len(index))
}

// Transpose writes the transpose of the first Tile columns of src, so many panels high, to the
// panel dst. The two must not overlap.
func Transpose(dst []float64, src Panels, panels int) {
	if panels > 0 {
		src.require(panels, Tile)
		transpose(dst[:Tile*Tile*panels], src, panels)
	}
}

func transposeGo(dst []float64, src Panels, panels int) {
	for panel := range panels {
		to, from := (*[Tile * Tile]float64)(dst[Tile*Tile*panel:]), (*[Tile * Tile]float64)(src.Data[src.offset(panel):])
		for j := range Tile {
			for i := range Tile {
				to[Tile*i+j] = from[Tile*j+i]
			}
		}
	}
}
