package laplace

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/system"
)

// Pairs computes the leading term of what expectation propagation leaves out of the log marginal,
//
//	Σ_{i<j} h₃ᵢ h₃ⱼ rᵢⱼ³ / 3! + h₄ᵢ h₄ⱼ rᵢⱼ⁴ / 4!,
//
// where r is the correlation of two rows' predictors and hₗ is the mean of the Hermite polynomial of degree l under a row's
// tilted distribution. See Opper, Paquet and Winther (2013), "Perturbative corrections for approximate inference in
// Gaussian latent variable models", JMLR 14.
//
// One solve gives all the correlations of one row. With many rows, one solve serves a sample of rows that lie far apart:
// each gets a random l-th root of unity, so that in the l-th power of their sum the mixed products have mean zero.
// The sample is drawn once, which makes the estimate a smooth function of the hyperparameters.
type Pairs struct {
	// Value is the term where the Pairs was made, and StdErr its sampling error.
	Value, StdErr float64

	samples []pairSample // none if every row gets a solve
	every   bool
}

// pairSample is a sample of rows for one power of the correlations.
type pairSample struct {
	power  int
	probes [][]member
}

type member struct {
	row    int
	weight float64    // one over its chance of being in the sample
	root   complex128 // a root of unity times the root of the weight
}

// NewPairs plans the correction, after Propagate.
func (e *Evaluator) NewPairs(ctx context.Context) (*Pairs, error) {
	const probes = 16
	p := &Pairs{every: len(e.eta) <= 4*probes}
	if p.every {
		var err error
		p.Value, err = e.CorrectPairs(ctx, p, nil)
		return p, err
	}
	// About one row in four of the effective number of latent values keeps the rows of a probe apart.
	perProbe := max(1, floats.Dot(e.curvature, e.variance)/4)
	rng := rand.New(rand.NewPCG(3, 4))
	for _, power := range []int{3, 4} {
		sample := drawPairSample(e.hermite(power), power, probes/(power-2), perProbe, rng)
		parts, err := e.probe(ctx, sample)
		if err != nil {
			return nil, err
		}
		value, stdErr := kernel.Sum(parts), math.Sqrt(kernel.Variance(parts))*math.Sqrt(float64(len(parts)))
		if math.Abs(value)+stdErr < 0.005+0.03*math.Abs(p.Value) || math.Abs(value) < stdErr {
			p.StdErr = math.Hypot(p.StdErr, math.Abs(value)) // not worth its cost, or only noise
			continue
		}
		p.Value, p.StdErr = p.Value+value, math.Hypot(p.StdErr, stdErr)
		p.samples = append(p.samples, sample)
	}
	return p, nil
}

// Complete reports whether every row gets a solve, so that the term has no sampling error.
func (p *Pairs) Complete() bool { return p.every }

func (e *Evaluator) hermite(power int) []float64 {
	if power == 3 {
		return e.sites.hermite3
	}
	return e.sites.hermite4
}

// drawPairSample takes rows systematically, with chances in proportion to |h|, and deals them to the probes.
func drawPairSample(h []float64, power, probes int, perProbe float64, rng *rand.Rand) pairSample {
	sample := pairSample{power, make([][]member, probes)}
	total := floats.Norm(h, 1)
	if total == 0 {
		return sample
	}
	// A floor keeps the rows whose h is near zero here but not at other hyperparameters.
	floor := 0.25 * total / float64(len(h))
	rate := float64(probes) * perProbe / (1.25 * total)
	credit := rng.Float64()
	var deck []int
	for row, size := range h {
		chance := min(rate*(math.Abs(size)+floor), 1)
		if credit += chance; credit < 1 || size == 0 {
			credit -= math.Floor(credit)
			continue
		}
		if credit--; len(deck) == 0 {
			deck = rng.Perm(probes)
		}
		angle := 2 * math.Pi * float64(rng.IntN(power)) / float64(power)
		sample.probes[deck[0]] = append(sample.probes[deck[0]], member{row, 1 / chance, cmplx.Rect(math.Pow(chance, -1/float64(power)), angle)})
		deck = deck[1:]
	}
	return sample
}

// CorrectPairs returns the term at the last point of Propagate. Where every row gets a solve, it also replaces the
// skewness in the marginals, unless those are nil, by the sum over all rows.
func (e *Evaluator) CorrectPairs(ctx context.Context, p *Pairs, marginals *Moments) (sum float64, err error) {
	if p.every {
		return e.allPairs(ctx, marginals)
	}
	for _, sample := range p.samples {
		parts, err := e.probe(ctx, sample)
		if err != nil {
			return 0, err
		}
		sum += kernel.Sum(parts)
	}
	return sum, nil
}

// inverseStdDev returns one over the standard deviation of each row's predictor, and zero where that is zero.
func (e *Evaluator) inverseStdDev() []float64 {
	inverse := e.sites.slopeChange // free once the sites have settled
	for i, variance := range e.variance {
		if inverse[i] = 0; variance > 0 {
			inverse[i] = 1 / math.Sqrt(variance)
		}
	}
	return inverse
}

func (e *Evaluator) correlationWork(rows int) float64 {
	return e.cost.solve + e.cost.product + 2*float64(rows)
}

// correlate replaces b with Σb and sets out to AΣb.
func (e *Evaluator) correlate(b, out []float64) {
	e.work += e.correlationWork(len(out))
	e.gaussian.Solve(b)
	e.prior.Design.Apply(0, b, out)
}

// probe returns each probe's share of the term.
func (e *Evaluator) probe(ctx context.Context, sample pairSample) ([]float64, error) {
	h, inverse, parts := e.hermite(sample.power), e.inverseStdDev(), make([]float64, len(sample.probes))
	for k, members := range sample.probes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(e.trial)
		clear(e.residual)
		sum := 0.0
		for _, m := range members {
			own, root := h[m.row], m.root
			if sample.power == 3 {
				root *= complex(math.Cbrt(own)*inverse[m.row], 0)
			} else {
				root *= cmplx.Sqrt(cmplx.Sqrt(complex(own, 0))) * complex(inverse[m.row], 0)
			}
			e.prior.Design.AddRow(m.row, real(root), e.trial)
			e.prior.Design.AddRow(m.row, imag(root), e.residual)
			sum -= m.weight * own * own // a row is no pair with itself
		}
		e.work += 2 * e.correlationWork(len(h))
		e.gaussian.SolveBoth(e.team, e.trial, e.residual)
		sum += e.briefly(func(e *Evaluator, room *system.Room, first, last int) (sum float64) {
			reals, imaginaries, h := room.A[:last-first], room.B[:last-first], h[first:last]
			e.prior.Design.Apply(first, e.trial, reals)
			e.prior.Design.Apply(first, e.residual, imaginaries)
			for j, scale := range inverse[first:last] {
				a, b := reals[j]*scale, imaginaries[j]*scale
				if sample.power == 3 {
					sum += h[j] * a * (a*a - 3*b*b)
				} else {
					sum += h[j] * (a*a*(a*a-6*b*b) + b*b*b*b)
				}
			}
			return sum
		})
		parts[k] = sum / (2 * math.Gamma(float64(sample.power+1)))
	}
	return parts, nil
}

// allPairs computes the term with a solve for each row.
func (e *Evaluator) allPairs(ctx context.Context, marginals *Moments) (float64, error) {
	h3, h4, inverse := e.sites.hermite3, e.sites.hermite4, e.inverseStdDev()
	var values, cumulants []float64
	if marginals != nil {
		allocate(e.system.Values(), &values, &cumulants)
	}
	sum := 0.0
	for i, scale := range inverse {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		clear(e.trial)
		e.prior.Design.AddRow(i, scale, e.trial)
		e.correlate(e.trial, e.rowScratch[:i])
		var cubes, fourths float64
		for j, c := range e.rowScratch[:i] {
			r := c * inverse[j]
			cubes += h3[j] * r * r * r
			fourths += h4[j] * r * r * r * r
		}
		sum += h3[i]*cubes/6 + h4[i]*fourths/24
		if marginals != nil {
			e.system.Report(e.trial, values)
			for k, c := range values {
				cumulants[k] += h3[i] * c * c * c
			}
		}
	}
	for k, cumulant := range cumulants {
		if sd := marginals.StdDev[k]; sd > 0 {
			marginals.Skewness[k] = bounded(cumulant/(sd*sd*sd), 2)
		}
	}
	return sum, nil
}
