// Package ccd integrates a smooth density of few dimensions that is dear to evaluate and has a gradient.
//
// FindMode climbs to a peak and measures its curvature, and FindOtherModes looks for more. Integrate then
// evaluates the density on a fixed design: a grid in one or two dimensions, and the central composite design,
// which gives the package its name, in more. Adapt instead adds points where the density is high and
// least known, until they no longer change the answer.
//
// Either way the points' values and gradients are interpolated, in coordinates that make the density nearly
// standard normal, and the interpolant is integrated on a quasi-random sample. The result has the log of
// the total mass, a marginal for any function of the coordinates, and a weight for each point with which to
// average whatever else was computed there.
package ccd
