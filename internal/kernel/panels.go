package kernel

import "unsafe"

// Tile is the number of rows in a panel: one cache line, and one or two vectors.
const Tile = 8

// Panels is a matrix cut into panels of Tile rows, each stored column after column. Every kernel
// reads this layout as it is, so nothing is repacked for a product, however small.
// Tile columns of a panel are a tile.
type Panels struct {
	Data []float64
	// The second panel starts step values after the first, and each later gap is wider by growth.
	step, growth int32
}

// Rectangle views data as a matrix with the given number of columns.
func Rectangle(data []float64, columns int) Panels { return Panels{data, int32(Tile * columns), 0} }

// Triangle views data as the tiles on and below the diagonal of a square matrix.
func Triangle(data []float64) Panels { return Panels{data, Tile * Tile, Tile * Tile} }

// TriangleSize returns the number of values in a Triangle of so many panels.
func TriangleSize(panels int) int { return Tile * Tile / 2 * panels * (panels + 1) }

// PanelsFor returns the number of panels that hold so many rows.
func PanelsFor(rows int) int { return int(uint(rows+Tile-1) / Tile) }

func (p Panels) offset(panel int) int {
	return panel*int(p.step) + int(p.growth)*(panel*(panel-1)>>1)
}

// Index returns the place of an entry in Data.
func (p Panels) Index(row, column int) int {
	return p.offset(int(uint(row)/Tile)) + Tile*column + row&(Tile-1)
}

// From returns the part of p that starts at a panel and a column.
func (p Panels) From(panel, column int) Panels {
	return Panels{p.Data[p.offset(panel)+Tile*column:], p.step + int32(panel)*p.growth, p.growth}
}

// Diagonal returns the tile in which a panel meets the diagonal.
func (p Panels) Diagonal(panel int) *[Tile * Tile]float64 {
	return (*[Tile * Tile]float64)(p.Data[p.offset(panel)+Tile*Tile*panel:])
}

// require panics unless Data holds so many panels and columns, both at least one.
func (p Panels) require(panels, columns int) { _ = p.Data[p.offset(panels-1)+Tile*columns-1] }

// Aligned returns n zeros that start on a cache line, where the kernels run fastest.
func Aligned(n int) []float64 {
	data := make([]float64, n+Tile-1)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / 8 % Tile)
	return data[skip : skip+n : skip+n]
}
