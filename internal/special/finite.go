package special

import (
	"math"
	"slices"
)

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether every value is finite.
func AllFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !Finite(x) })
}

// IsProbability reports whether p lies from 0 to 1.
func IsProbability(p float64) bool { return p >= 0 && p <= 1 }

// Clamp limits x to ±limit, and lets NaN through.
func Clamp(x, limit float64) float64 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}
