package special

import "math"

// LogGamma returns log Γ(x) for x > 0.
func LogGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
