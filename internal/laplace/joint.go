package laplace

import (
	"context"
)

// Joint holds what rows do together to each reported value, which Marginals leaves out.
type Joint struct {
	// Widening is the share by which the variance grows, ½ Σ_{i≠j} h₃ᵢ h₃ⱼ rᵢⱼ² cᵢ cⱼ in the terms of Pairs, where c is
	// the correlation of the value with a row's predictor. It is large where several rows make one cliff.
	Widening []float64
	// Skewing is the skewness that comes from the rows which do not hold the value.
	Skewing []float64
}

// JointWork returns the operations of Joint.
func (e *Evaluator) JointWork() float64 {
	return 2 * float64(len(e.eta)) * (e.cost.solve + e.cost.product + 2*float64(len(e.eta)+e.system.Values()))
}

// Joint takes two solves for each row, after Propagate.
func (e *Evaluator) Joint(ctx context.Context) (Joint, error) {
	m, h3, inverse := e.Marginals(), e.sites.hermite3, e.inverseStdDev()
	var (
		joint       Joint
		own, others []float64
	)
	allocate(len(m.Mean), &joint.Widening, &joint.Skewing, &own, &others)
	e.work += e.JointWork() / 2
	for i, scale := range inverse {
		if err := ctx.Err(); err != nil {
			return joint, err
		}
		clear(e.trial)
		e.prior.Design.AddRow(i, scale, e.trial)
		e.correlate(e.trial, e.rowScratch)
		e.system.Report(e.trial, own)
		for j, c := range e.rowScratch {
			r := c * inverse[j]
			e.rowScratch[j] = h3[j] * r * r * inverse[j]
		}
		e.rowScratch[i] = 0
		clear(e.trial)
		e.prior.Design.AddTransposed(e.team, e.rowScratch, e.trial)
		e.gaussian.Solve(e.trial)
		e.system.Report(e.trial, others)
		for k, c := range own {
			joint.Widening[k] += h3[i] * c * others[k] / 2
			joint.Skewing[k] += h3[i] * c * c * c
		}
	}
	for k, sd := range m.StdDev {
		if sd == 0 {
			joint.Widening[k], joint.Skewing[k] = 0, 0
			continue
		}
		// The expansions mean nothing past these bounds.
		joint.Widening[k] = bounded(joint.Widening[k]/(sd*sd), 0.8)
		joint.Skewing[k] = bounded(joint.Skewing[k]/(sd*sd*sd), 2) - m.Skewness[k]
	}
	return joint, nil
}

// JointOf estimates the elements of Joint for one value with a single solve, after Propagate. For the widening it takes rows
// to be correlated through that value alone.
func (e *Evaluator) JointOf(value int, marginals Moments) (widening, skewing float64) {
	sd := marginals.StdDev[value]
	if sd == 0 {
		return 0, 0
	}
	clear(e.trial)
	e.system.Value(value, func(node int, weight float64) { e.trial[node] += weight / sd })
	e.correlate(e.trial, e.rowScratch)
	var skewness, squares float64
	for i, c := range e.rowScratch {
		own := e.third[i] * c * c * c
		skewness, squares = skewness+own, squares+own*own
	}
	return (skewness*skewness - squares) / 2, skewness - marginals.Skewness[value]
}
