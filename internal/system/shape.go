package system

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/fault"
)

// Shape is the analysed pattern of H with the constraints on its nodes. It is never changed.
type Shape struct {
	Pattern  cholesky.Pattern
	Symbolic *cholesky.Symbolic

	updates     []update // the constraints, and then the pins
	constraints int
	logGram     float64 // log|CCᵀ|
}

// update is the sparse vector of a constraint, or the unit vector of a pin.
type update struct {
	first int
	nodes []int // counted from first
	value []float64
}

func (u update) dot(x []float64) (sum float64) {
	x = x[u.first:]
	for e, j := range u.nodes {
		sum += u.value[e] * x[j]
	}
	return sum
}

func (u update) addTo(scale float64, x []float64) {
	x = x[u.first:]
	for e, j := range u.nodes {
		x[j] += scale * u.value[e]
	}
}

// NewShape analyses a pattern on the nodes of the blocks.
func NewShape(ctx context.Context, pattern cholesky.Pattern, blocks []Block, nodeStart []int, threads int) (*Shape, error) {
	s := &Shape{Pattern: pattern}
	var pins []update
	for b := range blocks {
		count := rowCount(blocks[b].Constraints)
		if count == 0 {
			continue
		}
		raw, gram := blocks[b].Constraints.RawMatrix(), mat.NewSymDense(count, nil)
		dense := make([]float64, blocks[b].Size())
		for i := range count {
			row := update{nodes: raw.Ind[raw.Indptr[i]:raw.Indptr[i+1]], value: raw.Data[raw.Indptr[i]:raw.Indptr[i+1]]}
			clear(dense)
			row.addTo(1, dense)
			row.first = nodeStart[b]
			s.updates = append(s.updates, row)
			for j, other := range s.updates[len(s.updates)-1-i:] {
				other.first = 0
				gram.SetSym(j, i, other.dot(dense))
			}
		}
		var factor mat.Cholesky
		if !factor.Factorize(gram) {
			return nil, fault.Input("term %q: its constraints are not independent", blocks[b].Name)
		}
		s.logGram += factor.LogDet()
		for _, node := range blocks[b].Pins {
			pins = append(pins, update{first: nodeStart[b] + node, nodes: []int{0}, value: []float64{1}})
		}
	}
	s.constraints = len(s.updates)
	s.updates = append(s.updates, pins...)
	var err error
	s.Symbolic, err = cholesky.AnalyzePattern(ctx, pattern, cholesky.Options{Threads: threads})
	return s, err
}

// NoiseSize returns how many standard normal numbers make one draw.
func (s *Shape) NoiseSize() int { return s.Symbolic.Size() + len(s.updates) - s.constraints }

// Work estimates the operations of a factorisation and of a solve. A selected inverse is about two factorisations.
func (s *Shape) Work() (factorize, solve float64) {
	nodes, entries, updates := float64(s.Symbolic.Size()), float64(s.Symbolic.Nonzeros()), float64(len(s.updates))
	solve = 0.7*entries + nodes*(4+updates/2)
	return s.Symbolic.Operations()/30 + 1.5*entries + 6*nodes + updates*solve, solve
}
