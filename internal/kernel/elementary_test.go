package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// The references below work in 192 bits, and owe nothing to package math but a starting value.
func wide(x float64) *big.Float { return new(big.Float).SetPrec(192).SetFloat64(x) }

func wideExpm1(x *big.Float) *big.Float {
	halvings := max(0, x.MantExp(nil)+12)
	r := new(big.Float).SetMantExp(x, -halvings)
	sum := wide(0)
	for k := 13.0; k > 0; k-- {
		sum.Add(sum, wide(1)).Mul(sum, r).Quo(sum, wide(k))
	}
	for range halvings {
		sum.Mul(sum, wide(0).Add(sum, wide(2)))
	}
	return sum
}

func wideExp(x float64) *big.Float {
	e := wideExpm1(wide(math.Abs(x)))
	if e.Add(e, wide(1)); x < 0 {
		e.Quo(wide(1), e)
	}
	return e
}

// wideLog refines a guess by one Newton step.
func wideLog(x *big.Float) *big.Float {
	mantissa := new(big.Float)
	exponent := x.MantExp(mantissa)
	m, _ := mantissa.Float64()
	guess := math.Log(m) + float64(exponent)*math.Ln2
	step := wideExp(-guess)
	return step.Mul(step, x).Sub(step, wide(1)).Add(step, wide(guess))
}

func wideLog1p(x *big.Float) *big.Float {
	if x.MantExp(nil) < -60 {
		return x
	}
	if x.MantExp(nil) < -30 {
		return wide(0).Sub(x, wide(0.5).Mul(wide(0.5), wide(0).Mul(x, x)))
	}
	return wideLog(wide(0).Add(x, wide(1)))
}

type elementary struct {
	name             string
	vector, portable func(dst, x []float64)
	exact            func(x float64) *big.Float
	plain            func(x float64) float64 // for special values
	lo, hi, ulps     float64
}

func elementaries() []elementary {
	output := func(f func(tail, p, q, x []float64), k int) func(dst, x []float64) {
		return func(dst, x []float64) {
			out := [3][]float64{slices.Clone(x), slices.Clone(x), slices.Clone(x)}
			f(out[0], out[1], out[2], x)
			copy(dst, out[k])
		}
	}
	tail := func(x float64) *big.Float { return wideLog1p(wideExp(-math.Abs(x))) }
	plainTail := func(x float64) float64 { return math.Log1p(math.Exp(-math.Abs(x))) }
	p := func(x float64) *big.Float { return wide(0).Quo(wide(1), wide(0).Add(wide(1), wideExp(-x))) }
	plainP := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	return []elementary{
		{"Exp", Exp, expPortable, wideExp, math.Exp, -750, 712, 1},
		{"Expm1", Expm1, expm1Portable, func(x float64) *big.Float { return wideExpm1(wide(x)) }, math.Expm1, -750, 712, 2},
		{"Log", Log, logPortable, func(x float64) *big.Float { return wideLog(wide(x)) }, math.Log, 5e-324, math.MaxFloat64, 1.5},
		{"Log1p", Log1p, log1pPortable, func(x float64) *big.Float { return wideLog1p(wide(x)) }, math.Log1p, -1 + 0x1p-53, math.MaxFloat64, 2},
		{"LogisticTail", LogisticTail, logisticTailPortable, tail, plainTail, -750, 750, 2.5},
		{"Logistic/tail", output(Logistic, 0), output(logisticPortable, 0), tail, plainTail, -750, 750, 2.5},
		{"Logistic/p", output(Logistic, 1), output(logisticPortable, 1), p, plainP, -750, 750, 3},
		{"Logistic/q", output(Logistic, 2), output(logisticPortable, 2), func(x float64) *big.Float { return p(-x) },
			func(x float64) float64 { return plainP(-x) }, -750, 750, 3},
	}
}

func elementaryArguments() []float64 {
	var x []float64
	for _, v := range []float64{0, 5e-324, 0x1p-1022, 0x1p-54, 0x1p-53, math.Ln2 / 2, math.Sqrt2 - 1, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, 2, 37.5, 40,
		708.3964185322641, 709.5, 709.782712893384, 710, 745.1332191019411, 746, 0x1p53, 1e300, math.MaxFloat64, math.Inf(1), math.NaN()} {
		for _, near := range []float64{math.Nextafter(v, 0), v, math.Nextafter(v, math.Inf(1))} {
			x = append(x, near, -near)
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		x = append(x, math.Float64frombits(rng.Uint64()), 1500*rng.Float64()-750, 5*rng.NormFloat64(), rng.NormFloat64()/2, 1+rng.NormFloat64()/100)
	}
	return x
}

func TestElementaryAccuracy(t *testing.T) {
	x := elementaryArguments()
	for _, f := range elementaries() {
		vector, portable := make([]float64, len(x)), make([]float64, len(x))
		f.vector(vector, x)
		f.portable(portable, x)
		for i, v := range x {
			want, exact := f.plain(v), (*big.Float)(nil)
			if v >= f.lo && v <= f.hi {
				exact = f.exact(v)
				want, _ = exact.Float64()
			}
			for twin, got := range []float64{vector[i], portable[i]} {
				if got == want || math.IsNaN(got) && math.IsNaN(want) {
					continue
				}
				ulps := math.Inf(1)
				if exact != nil && !math.IsNaN(got) && !math.IsInf(want, 0) {
					miss := wide(got)
					ulps, _ = miss.Sub(miss, exact).Quo(miss, wide(math.Nextafter(math.Abs(want), math.Inf(1))-math.Abs(want))).Float64()
				}
				// Where there is no assembly both are the portable twin, and math.Exp itself errs by up to 2 units.
				if allowed := f.ulps + 1.5; math.Abs(ulps) > allowed || math.Abs(ulps) > f.ulps && twin == 0 && got != portable[i] {
					t.Errorf("%s(%v) is %v in twin %d, want %v: %.2f units off", f.name, v, got, twin, want, ulps)
				}
			}
		}
	}
}

func TestElementaryIgnoresPosition(t *testing.T) {
	x := elementaryArguments()[130:200]
	for _, f := range elementaries() {
		whole := make([]float64, len(x))
		f.vector(whole, x)
		for n := range 40 {
			inPlace := slices.Clone(x)
			f.vector(inPlace[n/2:], inPlace[n/2:n/2+n])
			for i, got := range inPlace {
				want := x[i]
				if i >= n/2 && i < n/2+n {
					want = whole[i]
				}
				if math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("%s of %d elements: element %d is %v, want %v", f.name, n, i, got, want)
				}
			}
		}
	}
}

func TestPolynomials(t *testing.T) {
	var coefficients [10][4]float64
	var want, got, portable [4]float64
	for k := range coefficients {
		for j := range want {
			coefficients[k][j] = float64(k*k - 7*j)
			want[j] += coefficients[k][j] * math.Pow(-0.5, float64(k))
		}
	}
	Polynomials(&got, &coefficients, -0.5)
	if polynomialsPortable(&portable, &coefficients, -0.5); got != want || portable != want {
		t.Errorf("got %v and %v, want %v", got, portable, want)
	}
}

func BenchmarkElementary(b *testing.B) {
	x, dst := make([]float64, 256), make([]float64, 256)
	for i := range x {
		x[i] = 0.1 + float64(i)/50
	}
	for _, f := range elementaries()[:5] {
		for twin, run := range []func(dst, x []float64){f.vector, f.portable} {
			b.Run(f.name+[]string{"", "/portable"}[twin], func(b *testing.B) {
				for b.Loop() {
					run(dst, x)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/element")
			})
		}
	}
}
