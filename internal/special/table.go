package special

import (
	"math"
	"sync/atomic"

	"github.com/latentgo/latent/internal/kernel"
)

// Jet is a function's value and its first three derivatives. It is a struct so that it can stay in registers.
type Jet struct{ Value, D1, D2, D3 float64 }

// PieceNodes is the number of points at which a Piece takes its function.
const PieceNodes = 10

// Piece interpolates four functions on an interval, as polynomials in the position from -1 to 1. It is good to
// 10⁻¹⁴ if their nearest singularity is six times as far from the interval as it is wide.
type Piece [PieceNodes][4]float64

// chebyshevNodes holds cos((2i+1)π/20).
var chebyshevNodes = [PieceNodes]float64{0.9876883405951378, 0.8910065241883679, 0.7071067811865476, 0.4539904997395468, 0.15643446504023087,
	-0.15643446504023087, -0.4539904997395468, -0.7071067811865476, -0.8910065241883679, -0.9876883405951378}

// Fit interpolates f, by divided differences that are then multiplied out.
func (p *Piece) Fit(f func(x float64) Jet, lo, width float64) {
	nodes := &chebyshevNodes
	for i, u := range nodes {
		j := f(lo + width*(u+1)/2)
		p[i] = [4]float64{j.Value, j.D1, j.D2, j.D3}
	}
	for k := range p[0] {
		for order := 1; order < PieceNodes; order++ {
			for i := PieceNodes - 1; i >= order; i-- {
				p[i][k] = (p[i][k] - p[i-1][k]) / (nodes[i] - nodes[i-order])
			}
		}
		for order := PieceNodes - 2; order >= 0; order-- {
			for i := order; i < PieceNodes-1; i++ {
				p[i][k] -= nodes[order] * p[i+1][k]
			}
		}
	}
}

// At returns the four functions at the position u.
func (p *Piece) At(u float64) Jet {
	var values [4]float64
	kernel.Polynomials(&values, (*[PieceNodes][4]float64)(p), u)
	return Jet{values[0], values[1], values[2], values[3]}
}

// Table is a fast form of a smooth function of a logarithm or a normal score. Its pieces are fitted as they are first
// needed, and hold the same numbers whoever fits them. It is safe for concurrent use.
type Table struct {
	exact  func(x float64) Jet
	lo, hi float64 // at most 24 apart
	pieces [24 * piecesPerUnit]atomic.Pointer[Piece]
}

const piecesPerUnit = 4

var (
	// StirlingOfLog is StirlingJet as a function of log x.
	StirlingOfLog = Table{exact: stirlingOfLog, lo: -10, hi: 14}
	// LogPhi is LogNormalCDF.
	LogPhi = Table{exact: LogNormalCDF, lo: -10, hi: 8}
)

func stirlingOfLog(logX float64) Jet { return StirlingJet(math.Exp(logX)) }

// Jet returns the function at x.
func (t *Table) Jet(x float64) Jet {
	if !(x > t.lo && x < t.hi-1e-9) {
		return t.exact(x)
	}
	i := int((x - t.lo) * piecesPerUnit)
	lo, piece := t.lo+float64(i)/piecesPerUnit, t.pieces[i].Load()
	if piece == nil {
		piece = new(Piece)
		piece.Fit(t.exact, lo, 1.0/piecesPerUnit)
		t.pieces[i].Store(piece)
	}
	return piece.At(2*piecesPerUnit*(x-lo) - 1)
}
