package main

import "math/big"

// economise returns a near-minimax polynomial on [lo, hi] for the power series with the given terms. It
// removes the high powers one by one, each by a multiple of a Chebyshev polynomial, in exact arithmetic.
func economise(term func(k int64) *big.Rat, degree int, lo, hi float64) []float64 {
	const terms = 30
	series := make([]*big.Rat, terms)
	for k := range series {
		series[k] = term(int64(k))
	}
	chebyshev := chebyshevPolynomials(terms, lo, hi)
	for k := terms - 1; k > degree; k-- {
		multiple := new(big.Rat).Quo(series[k], chebyshev[k][k])
		for j, coefficient := range chebyshev[k] {
			series[j].Sub(series[j], product(multiple, coefficient))
		}
	}
	rounded := make([]float64, degree+1)
	for k := range rounded {
		rounded[k], _ = series[k].Float64()
	}
	return rounded
}

// chebyshevPolynomials returns the coefficients in x of T₀(u) … Tₙ₋₁(u), where u maps [lo, hi] onto [-1, 1].
func chebyshevPolynomials(n int, lo, hi float64) [][]*big.Rat {
	slope, offset := new(big.Rat).SetFloat64(2/(hi-lo)), new(big.Rat).SetFloat64((lo+hi)/(lo-hi))
	t := [][]*big.Rat{{big.NewRat(1, 1)}, {offset, slope}}
	for k := 2; k < n; k++ {
		next := make([]*big.Rat, k+1)
		for j := range next {
			sum := new(big.Rat)
			if j < k {
				sum.Add(sum, product(offset, t[k-1][j]))
			}
			if j > 0 {
				sum.Add(sum, product(slope, t[k-1][j-1]))
			}
			if sum.Add(sum, sum); j < k-1 {
				sum.Sub(sum, t[k-2][j])
			}
			next[j] = sum
		}
		t = append(t, next)
	}
	return t
}

func product(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }

// expSeries is that of (eʳ - 1 - r)/r².
func expSeries(k int64) *big.Rat {
	return new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).MulRange(1, k+2))
}

// atanhSeries is that of (2 atanh s - 2s)/s³, in z = s².
func atanhSeries(k int64) *big.Rat { return big.NewRat(2, 2*k+3) }
