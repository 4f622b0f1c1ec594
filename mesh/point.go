package mesh

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/fault"
)

// MaxCoordinate is the largest size of a coordinate. Beyond it, products of coordinates could overflow.
const MaxCoordinate = 1e50

// Point is a place in the plane. Both coordinates are in the same unit of length.
type Point struct{ X, Y float64 }

// Points pairs two columns of coordinates.
func Points(x, y []float64) ([]Point, error) {
	if len(x) != len(y) {
		return nil, fault.Input("mesh: there are %d x coordinates and %d y coordinates", len(x), len(y))
	}
	points := make([]Point, len(x))
	for i := range points {
		points[i] = Point{x[i], y[i]}
	}
	return points, nil
}

// String returns the coordinates.
func (p Point) String() string { return fmt.Sprintf("(%.8g, %.8g)", p.X, p.Y) }

func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) dot(q Point) float64   { return p.X*q.X + p.Y*q.Y }
func (p Point) cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }
func (p Point) length() float64       { return math.Sqrt(p.dot(p)) }

// towards returns the point that lies the given share of the way from p to q.
func (p Point) towards(q Point, share float64) Point {
	return Point{p.X + share*(q.X-p.X), p.Y + share*(q.Y-p.Y)}
}

// DistanceToSegment returns how far p is from the nearest point between a and b.
func (p Point) DistanceToSegment(a, b Point) float64 {
	along, offset := b.minus(a), p.minus(a)
	switch reach := offset.dot(along); {
	case reach <= 0:
		return offset.length()
	case reach >= along.dot(along):
		return p.minus(b).length()
	}
	return math.Abs(offset.cross(along)) / along.length()
}

func checkPoints(what string, points []Point) error {
	for i, p := range points {
		if !(math.Abs(p.X) <= MaxCoordinate && math.Abs(p.Y) <= MaxCoordinate) {
			return fault.Input("mesh: the %s in row %d is at %v: coordinates must be numbers within ±%g", what, i+1, p, MaxCoordinate)
		}
	}
	return nil
}
