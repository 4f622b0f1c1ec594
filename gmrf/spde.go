package gmrf

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
)

// maternStructure returns τ²(κ⁴C + 2κ²G + GC⁻¹G) = τ² K C⁻¹ K, where K = κ²C + G.
func maternStructure(dimension int, mass []float64, stiffness *sparse.CSC, room allowance) *Structure {
	inverse := make([]float64, len(mass))
	for i, m := range mass {
		inverse[i] = 1 / m
	}
	// Scaling drops the zeros that right angles leave in G, which would widen the pattern.
	g := csr.ScaleRows(ones(len(mass)), csr.Transposed(stiffness))
	shifted := newShiftedLogDet(g, mass, room)
	weights := spdeWeights{n: float64(len(mass)), logMass: sumOfLogs(mass), power: 2, logRoot: math.Log(8) / 2, logVolume: math.Log(4 * math.Pi)}
	if dimension == 1 {
		weights.power, weights.logRoot, weights.logVolume = 3, math.Log(12)/2, math.Log(4)
	}
	return sum(func() Precision {
		own := weights
		own.shifted = shifted.reader()
		return &own
	}, csr.Diagonal(mass), g, csr.MulUpper(g, csr.ScaleRows(inverse, g)))
}

// spdeWeights gives τ²κ⁴, 2τ²κ² and τ², where κ = root/range and 1/τ² = volume·κ^power·sd².
type spdeWeights struct {
	n, logMass                float64
	power, logRoot, logVolume float64
	shifted                   logDetReader
	weights                   [3]float64
	slope                     float64 // of log|K| in log κ²
}

func (p *spdeWeights) SetContext(ctx context.Context) { p.shifted.ctx = ctx }

func (p *spdeWeights) Fill(working, weights []float64) (logDet float64, err error) {
	logKappa := p.logRoot - working[1]
	logTau2 := -p.logVolume - p.power*logKappa - 2*working[0]
	p.weights = [3]float64{math.Exp(logTau2 + 4*logKappa), 2 * math.Exp(logTau2+2*logKappa), math.Exp(logTau2)}
	copy(weights, p.weights[:])
	logDet, p.slope, err = p.shifted.at(2 * logKappa)
	return p.n*logTau2 + 2*logDet - p.logMass, err
}

func (p *spdeWeights) Pullback(_, adjoint, gradient []float64) {
	mass, stiffness := adjoint[0]*p.weights[0], adjoint[1]*p.weights[1]
	byLogTau2 := p.n/2 + mass + stiffness + adjoint[2]*p.weights[2]
	gradient[0] = -2 * byLogTau2
	gradient[1] = p.power*byLogTau2 - 4*mass - 2*stiffness - 2*p.slope
}
