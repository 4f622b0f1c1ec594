package mesh

import (
	"fmt"
	"math"
)

// Box is a rectangle with sides along the axes.
type Box struct{ Min, Max Point }

// String gives the extent along each axis.
func (b Box) String() string {
	return fmt.Sprintf("[%.8g, %.8g] × [%.8g, %.8g]", b.Min.X, b.Max.X, b.Min.Y, b.Max.Y)
}

// BoundsOf returns the smallest box that holds the points, or the zero Box if there are none.
func BoundsOf(points []Point) Box {
	if len(points) == 0 {
		return Box{}
	}
	box := Box{points[0], points[0]}
	for _, p := range points[1:] {
		box = box.union(Box{p, p})
	}
	return box
}

func (b Box) union(c Box) Box {
	return Box{
		Point{min(b.Min.X, c.Min.X), min(b.Min.Y, c.Min.Y)},
		Point{max(b.Max.X, c.Max.X), max(b.Max.Y, c.Max.Y)},
	}
}

func (b Box) grown(margin float64) Box {
	return Box{Point{b.Min.X - margin, b.Min.Y - margin}, Point{b.Max.X + margin, b.Max.Y + margin}}
}

func (b Box) contains(p Point) bool {
	return b.Min.X <= p.X && p.X <= b.Max.X && b.Min.Y <= p.Y && p.Y <= b.Max.Y
}

// Side returns the length of the longer side.
func (b Box) Side() float64 { return max(b.Max.X-b.Min.X, b.Max.Y-b.Min.Y) }

func (b Box) diagonal() float64 { return b.Max.minus(b.Min).length() }

// degenerate reports whether the box is too small to mesh, beside the rounding of its coordinates.
func (b Box) degenerate() bool { return b.Side() <= max(1e6*b.resolution(), 1/MaxCoordinate) }

// resolution returns the distance within the box below which points differ only by rounding.
func (b Box) resolution() float64 {
	return 1e-15*max(-b.Min.X, b.Max.X, -b.Min.Y, b.Max.Y) + 1e-12*b.Side()
}

// Polygon returns the box as a polygon.
func (b Box) Polygon() Polygon {
	return Polygon{Outer: []Point{b.Min, {b.Max.X, b.Min.Y}, b.Max, {b.Min.X, b.Max.Y}}}
}

// LooksLikeDegrees reports whether the coordinates seem to be longitudes and latitudes. They do if the box lies within the
// limits of those, far enough from the equator for it to matter, and too far from the origin to be a plot's own coordinates.
func (b Box) LooksLikeDegrees() bool {
	latitude := (b.Min.Y + b.Max.Y) / 2
	fromOrigin := max(b.Min.X, -b.Max.X, b.Min.Y, -b.Max.Y)
	return b.Min.X >= -180 && b.Max.X <= 360 && b.Min.Y >= -90 && b.Max.Y <= 90 && math.Abs(latitude) >= 10 && fromOrigin >= b.Side()/4
}
