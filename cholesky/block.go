package cholesky

import "github.com/latentgo/latent/internal/kernel"

const (
	tile = kernel.Tile
	// blockWidth is the most columns that are stored and applied as one. A panel of a block stays in
	// the first cache, and a chunk of panels in the second.
	blockWidth = 128
	blockTiles = blockWidth / tile
)

// block is a run of a front's columns in the factor: a triangle, and the rectangle below it.
type block struct {
	diagonal, below kernel.Panels
	first           int // the panel of the front at which it starts
	width, tiles    int // its columns, and the panels of the triangle
	rows, panels    int // of the rectangle
}

func (f *front) blocks() int { return int(uint(f.pivots+blockWidth-1) / blockWidth) }

// blockOffset returns the number of values in the first count blocks.
func (f *front) blockOffset(count int) int {
	full := min(count, int(f.pivots)/blockWidth)
	panelsBelow := full*f.panels() - blockTiles*full*(full+1)/2
	values := full*kernel.TriangleSize(blockTiles) + panelsBelow*tile*blockWidth
	if count > full {
		width := int(f.pivots) % blockWidth
		values += kernel.TriangleSize(kernel.PanelsFor(width)) + kernel.PanelsFor(len(f.rows))*tile*width
	}
	return values
}

// segmentSize is the number of values at which the storage starts a new segment. Unlike one large
// allocation, segments can take the memory that the analysis has just let go of.
const segmentSize = 1 << 18

// store gives a front its place in the storage. A kernel that works on whole tiles may read past a
// narrow block, so each segment has a tile to spare; what it makes of those values is discarded.
func (t *tree) store(f *front) {
	const spare = tile * tile
	size := f.blockOffset(f.blocks())
	if len(t.segments) == 0 || t.segments[len(t.segments)-1]+size > segmentSize {
		t.segments = append(t.segments, spare)
	}
	f.segment = len(t.segments) - 1
	f.offset = t.segments[f.segment] - spare
	t.segments[f.segment] += size
	t.largest = max(t.largest, tile*f.panels())
}

// load makes b a view of one block of a front.
func (b *block) load(f *front, index int, segments [][]float64) {
	storage := segments[f.segment][f.offset:]
	if index > 0 {
		storage = storage[f.blockOffset(index):]
	}
	b.first, b.width = index*blockTiles, min(blockWidth, int(f.pivots)-index*blockWidth)
	b.tiles = kernel.PanelsFor(b.width)
	b.rows = f.size() - tile*(b.first+b.tiles)
	b.panels = kernel.PanelsFor(b.rows)
	b.diagonal, b.below = kernel.Triangle(storage), kernel.Rectangle(storage[kernel.TriangleSize(b.tiles):], b.width)
}

// columnsOf returns the number of columns in tile j.
func (b *block) columnsOf(j int) int { return min(tile, b.width-tile*j) }

// solveForward solves dst·Lᵀ = src for the triangle L, and overwrites src. The two may be the same.
func (b *block) solveForward(dst, src kernel.Panels, panels int) {
	for j := range b.tiles {
		part := src.From(0, tile*j)
		if j > 0 {
			kernel.SubtractProduct(part, dst, b.diagonal.From(j, 0), panels, b.columnsOf(j), tile*j, 0)
		}
		kernel.SolveForward(dst.From(0, tile*j), part, b.diagonal.Diagonal(j), panels, b.columnsOf(j))
	}
}

// transposed returns the transpose of the block, without its diagonal tiles, in memory that it
// takes from scratch or puts there.
func (b *block) transposed(scratch *[]float64) kernel.Panels {
	columns := tile * (b.tiles + b.panels)
	t := kernel.Rectangle(reserve(scratch, tile*b.tiles*columns), columns)
	for j := range b.tiles {
		if j+1 < b.tiles {
			kernel.Transpose(t.From(j, tile*(j+1)).Data, b.diagonal.From(j+1, tile*j), b.tiles-j-1)
		}
		if b.panels > 0 {
			kernel.Transpose(t.From(j, tile*b.tiles).Data, b.below.From(0, tile*j), b.panels)
		}
	}
	return t
}

// solveTileBackward finishes the columns of tile j in the solution of x·L = b, given the later
// columns, for the triangle L and its transpose.
func (b *block) solveTileBackward(x, transposed kernel.Panels, j, panels int) {
	part := x.From(0, tile*j)
	if next := tile * (j + 1); next < b.width {
		kernel.SubtractProduct(part, x.From(0, next), transposed.From(j, next), panels, tile, b.width-next, 0)
	}
	kernel.SolveBackward(part, b.diagonal.Diagonal(j), panels, b.columnsOf(j))
}

// reserve returns n values of a buffer, which it replaces if it is too short.
func reserve(buffer *[]float64, n int) []float64 {
	if len(*buffer) < n {
		*buffer = kernel.Aligned(n)
	}
	return (*buffer)[:n]
}
