package gmrf

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/mesh"
)

func tooCoarse(c mesh.Coverage, fieldRange float64) bool { return c.Edge > fieldRange/3 }
func tooTight(c mesh.Coverage, fieldRange float64) bool  { return c.Margin < fieldRange/2 }

// rangeNotes returns the Notes of a Matérn field in the plane, which end with the given ones.
func rangeNotes(coverage mesh.Coverage, always ...string) func([]float64) []string {
	return func(working []float64) []string {
		return append(meshAdvice(coverage, math.Exp(working[1])), always...)
	}
}

// meshAdvice returns what to tell the user if the mesh is too coarse or too tight for a field of the given range.
func meshAdvice(c mesh.Coverage, fieldRange float64) (messages []string) {
	if tooCoarse(c, fieldRange) {
		messages = append(messages, fmt.Sprintf("the mesh is too coarse: its edges at the data are about %.3g long, and the range is about %.3g; set the longest edge to %.2g or less",
			c.Edge, fieldRange, fieldRange/5))
	}
	if tooTight(c, fieldRange) {
		messages = append(messages, fmt.Sprintf("the mesh is too tight: it ends about %.3g beyond the data, and the range is about %.3g, which inflates the variance near the rim; set the extension to %.2g or more",
			c.Margin, fieldRange, fieldRange))
	}
	return messages
}

func degreesNotes(points []mesh.Point) []string {
	box := mesh.BoundsOf(points)
	if !box.LooksLikeDegrees() {
		return nil
	}
	latitude := (box.Min.Y + box.Max.Y) / 2
	return []string{fmt.Sprintf("the coordinates, within %v, look like degrees; distances are taken on a plane, and at this latitude a degree east is %.2f of a degree north; if they are degrees, project them first, such as to UTM",
		box, math.Cos(latitude*math.Pi/180))}
}

// lineNotes returns the Notes of a Matérn field in one dimension.
func lineNotes(coverage mesh.Coverage) func([]float64) []string {
	return func(working []float64) (notes []string) {
		found := math.Exp(working[1])
		if tooCoarse(coverage, found) {
			notes = append(notes, fmt.Sprintf("the mesh is too coarse: its knots are about %.3g apart, and the range is about %.3g; give it more knots", coverage.Edge, found))
		}
		if tooTight(coverage, found) {
			notes = append(notes, fmt.Sprintf("the mesh is too tight: it ends about %.3g beyond the data, and the range is about %.3g; give it a longer line", coverage.Margin, found))
		}
		return notes
	}
}
