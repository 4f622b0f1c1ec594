package special

import "math"

// LogGamma returns log Γ(x) for x > 0.
func LogGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// asymptotic is where seven terms of Stirling's series reach full precision.
const asymptotic = 10

// stirlingSeries returns Σ B₂ₙ/(2n(2n-1)) x¹⁻²ⁿ.
func stirlingSeries(x float64) float64 {
	r := 1 / x
	s := r * r
	return r * (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680-s*(1.0/1188-s*(691.0/360360-s/156))))))
}

// polygammaSeries returns x(ψ(x) - log x), x²ψ'(x) - x and x³ψ″(x) + x, which stay bounded as x grows.
func polygammaSeries(x float64) (first, second, third float64) {
	r := 1 / x
	s := r * r
	first = -0.5 - r*(1.0/12-s*(1.0/120-s*(1.0/252-s*(1.0/240-s*(1.0/132-s*(691.0/32760-s/12))))))
	second = 0.5 + r*(1.0/6-s*(1.0/30-s*(1.0/42-s*(1.0/30-s*(5.0/66-s*(691.0/2730-s*7/6))))))
	third = -1 - r*(0.5-s*(1.0/6-s*(1.0/6-s*(0.3-s*(5.0/6-s*(691.0/210-s*17.5))))))
	return first, second, third
}

// Stirling returns the error of Stirling's formula, log Γ(x) - (x-½) log x + x - log √(2π). Densities that are
// written with it have no large terms that cancel (Loader, 2000).
func Stirling(x float64) float64 {
	if x >= asymptotic {
		return stirlingSeries(x)
	}
	u, product := x, 1.0
	for ; u < asymptotic; u++ {
		product *= u
	}
	return stirlingSeries(u) + (u-0.5)*math.Log(u) - (x-0.5)*math.Log(x) - (u - x) - math.Log(product)
}

// StirlingJet returns Stirling(x) and its derivatives in log x.
func StirlingJet(x float64) Jet {
	u := x
	var sum, squares, cubes float64
	for ; u < asymptotic; u++ {
		share := x / u
		sum, squares, cubes = sum+share, squares+share*share, cubes+share*share*share
	}
	first, second, third := polygammaSeries(u)
	if u != x {
		ratio := x / u
		first = ratio*first - x*math.Log(ratio) - sum
		second = ratio*ratio*(second+u) - x + squares
		third = ratio*ratio*ratio*(third-u) + x - 2*cubes
	}
	return Jet{Stirling(x), first + 0.5, first + second, first + 3*second + third}
}

// PoissonPeak returns the Poisson log probability of x at the mean x, x log x - x - log x!.
func PoissonPeak(x float64) float64 {
	if x == 0 {
		return 0
	}
	return -math.Log(x)/2 - LogSqrt2Pi - Stirling(x)
}

// BinomialPeak returns the log probability of the given successes and failures at the chance that suits them best.
func BinomialPeak(successes, failures float64) float64 {
	if successes == 0 || failures == 0 {
		return 0
	}
	return PoissonPeak(successes) + PoissonPeak(failures) - PoissonPeak(successes+failures)
}

// LogChoose returns the logarithm of the binomial coefficient of successes + failures over successes.
func LogChoose(successes, failures float64) float64 {
	if successes == 0 || failures == 0 {
		return 0
	}
	return BinomialPeak(successes, failures) + successes*math.Log1p(failures/successes) + failures*math.Log1p(successes/failures)
}
