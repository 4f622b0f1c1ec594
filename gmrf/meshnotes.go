package gmrf

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/mesh"
)

// rangeNotes returns the Notes of a Matérn field, which end with the given ones.
func rangeNotes(coverage mesh.Coverage, always ...string) func([]float64) []string {
	return func(working []float64) []string {
		return append(meshAdvice(coverage, math.Exp(working[1])), always...)
	}
}

// meshAdvice returns what to tell the user if the mesh is too coarse or too tight for a field of the given range.
func meshAdvice(c mesh.Coverage, fieldRange float64) (messages []string) {
	if c.Edge > fieldRange/3 {
		messages = append(messages, fmt.Sprintf("the mesh is too coarse: its edges at the data are about %.3g long, and the range is about %.3g; set the longest edge to %.2g or less",
			c.Edge, fieldRange, fieldRange/5))
	}
	if c.Margin < fieldRange/2 {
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
