package mesh

import (
	"math"
	"math/bits"
)

// gridSide is the side of the integer grid on which a mesh is built. Differences of coordinates stay below 2³⁰,
// the frame around the domain included, so that both predicates are exact in 128 bits.
const gridSide = 1 << 28

// site is a point of the grid.
type site struct{ x, y int32 }

func siteAt(p Point) site   { return site{int32(math.Round(p.X)), int32(math.Round(p.Y))} }
func (s site) point() Point { return Point{float64(s.x), float64(s.y)} }

func (s site) from(origin site) (x, y int64) { return int64(s.x - origin.x), int64(s.y - origin.y) }

// orient returns twice the area of abc: positive if it runs anticlockwise, zero if it lies on a line.
func orient(a, b, c site) int64 {
	bx, by := b.from(a)
	cx, cy := c.from(a)
	return bx*cy - by*cx
}

// inner returns (b-a)·(c-a), which is negative if the angle at a is obtuse.
func inner(a, b, c site) int64 {
	bx, by := b.from(a)
	cx, cy := c.from(a)
	return bx*cx + by*cy
}

func squaredDistance(a, b site) int64 { return inner(a, b, b) }

// inCircle reports whether d is strictly inside the circle through the anticlockwise a, b and c.
func inCircle(a, b, c, d site) bool {
	var determinant int128
	determinant.addProduct(squaredDistance(d, a), orient(d, b, c))
	determinant.addProduct(squaredDistance(d, b), orient(d, c, a))
	determinant.addProduct(squaredDistance(d, c), orient(d, a, b))
	return int64(determinant.high) > 0 || determinant.high == 0 && determinant.low > 0
}

type int128 struct{ high, low uint64 }

// addProduct adds a·b, for a ≥ 0.
func (sum *int128) addProduct(a, b int64) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	high -= uint64(a & (b >> 63))
	var carry uint64
	sum.low, carry = bits.Add64(sum.low, low, 0)
	sum.high += high + carry
}
