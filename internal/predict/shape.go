package predict

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
)

// shaper gives the corrections of any sum of nodes under one component. In a small field it knows the covariance of every
// node with every bend. In a large one it knows those of each bend's own nodes, and sums over the bends nearby.
type shaper struct {
	*Component
	bends     *sparse.CSR
	variances []float64 // of the bends

	all     []float64   // by nodes; nil in a large field
	entries []float64   // for each entry of bends
	byNode  *sparse.CSR // the transpose of bends
}

// centralShaper returns that of the first component, or nil if the components are Gaussian.
func (f *Field) centralShaper(ctx context.Context) (*shaper, error) {
	if f.Bends == nil {
		return nil, nil
	}
	return f.central.Get(ctx, func() (*shaper, error) { return f.newShaper(ctx, f.Components[0]) })
}

func (f *Field) newShaper(ctx context.Context, c *Component) (*shaper, error) {
	const mostBends, mostProducts = 1024, 1 << 19
	count, raw := csr.Rows(f.Bends), f.Bends.RawMatrix()
	s := &shaper{Component: c, bends: f.Bends, variances: make([]float64, count)}
	if count <= mostBends && count*f.Nodes <= mostProducts {
		return s, f.withGaussian(ctx, c, s.solveAll)
	}
	covariance, err := f.covariance(ctx, c)
	if err != nil {
		return nil, err
	}
	s.entries, s.byNode = make([]float64, len(raw.Ind)), csr.Transpose(f.Bends)
	places := f.Shape.NewPlaces(f.Dense)
	for j := range count {
		if j%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		nodes, weights := csr.Row(f.Bends, j)
		for k, node := range nodes {
			sum := 0.0
			for l, other := range nodes {
				sum += weights[l] * covariance[places.Of(node, other)]
			}
			s.entries[raw.Indptr[j]+k] = sum
			s.variances[j] += weights[k] * sum
		}
	}
	return s, nil
}

func (s *shaper) solveAll(g *system.Gaussian) error {
	count, x := len(s.variances), make([]float64, csr.Width(s.bends))
	s.all = make([]float64, count*len(x))
	for j := range count {
		nodes, weights := csr.Row(s.bends, j)
		clear(x)
		for k, node := range nodes {
			x[node] = weights[k]
		}
		g.Solve(x)
		for k, node := range nodes {
			s.variances[j] += weights[k] * x[node]
		}
		for node, c := range x {
			s.all[node*count+j] = c
		}
	}
	return nil
}

func (s *shaper) newRoom() []float64 {
	if s.all == nil {
		return nil
	}
	return make([]float64, len(s.variances))
}

// shape returns the share by which the variance of a sum of nodes grows, and its skewness.
func (s *shaper) shape(nodes []int, weights []float64, variance float64, room []float64) (gain, skewness float64) {
	if !(variance > 0) {
		return 0, 0
	}
	var second, third float64
	if s.all == nil {
		second, third = s.sumNearby(nodes, weights)
	} else {
		clear(room)
		for k, node := range nodes {
			kernel.Axpy(weights[k], s.all[node*len(room):][:len(room)], room)
		}
		k2, k3 := s.Second[:len(room)], s.Third[:len(room)]
		for j, c := range room {
			square := c * c
			second += k2[j] * square
			third += k3[j] * square * c
		}
	}
	return second / variance, third / (variance * math.Sqrt(variance))
}

// sumNearby sums over the bends that share a rare node with the sum.
func (s *shaper) sumNearby(nodes []int, weights []float64) (second, third float64) {
	const rare = 32
	raw, uses := s.bends.RawMatrix(), s.byNode.RawMatrix()
	isRare := func(node int) bool { return uses.Indptr[node+1]-uses.Indptr[node] <= rare }
	for _, through := range nodes {
		if !isRare(through) {
			continue
		}
	bends:
		for _, j := range uses.Ind[uses.Indptr[through]:uses.Indptr[through+1]] {
			c, k := 0.0, 0
			for e := raw.Indptr[j]; e < raw.Indptr[j+1] && k < len(nodes); {
				switch node := raw.Ind[e]; {
				case node < nodes[k]:
					e++
				case node > nodes[k]:
					k++
				case node < through && isRare(node):
					continue bends // it has been counted
				default:
					c += weights[k] * s.entries[e]
					e, k = e+1, k+1
				}
			}
			second += s.Second[j] * c * c
			third += s.Third[j] * c * c * c
		}
	}
	return second, third
}

// mostGain bounds the share by which a correction may change a variance. The expansion means nothing past it.
const mostGain = 0.8

// transport gives a Gaussian draw δ its component's corrections. With B the bends and v their variances, it adds
//
//	ΣBᵀ(linear∘Bδ + quadratic∘((Bδ)² - v)),
//
// which has no mean and keeps the constraints. To first order, linear = k₂/2 and quadratic = k₃/6 give every sum of nodes
// its variance and its third cumulant.
type transport struct {
	linear, quadratic, variances []float64
}

func (f *Field) transportOf(ctx context.Context, c *Component) (*transport, error) {
	return c.transport.Get(ctx, func() (*transport, error) {
		s, err := f.newShaper(ctx, c)
		if err != nil {
			return nil, err
		}
		t, room := &transport{variances: s.variances}, s.newRoom()
		for j, variance := range s.variances {
			nodes, weights := csr.Row(f.Bends, j)
			gain, skewness := s.shape(nodes, weights, variance, room)
			second, third := c.Second[j]/max(math.Abs(gain)/mostGain, 1), c.Third[j]/max(math.Abs(skewness)/mostSkewness, 1)
			// The square has a variance of its own, which the linear part gives up.
			second -= third * math.Sqrt(max(variance, 0)) * special.Clamp(skewness, mostSkewness) / 18
			t.linear, t.quadratic = append(t.linear, second/2), append(t.quadratic, third/6)
		}
		return t, nil
	})
}

func (t *transport) apply(bends *sparse.CSR, g *system.Gaussian, x, room []float64) {
	clear(room)
	for j, variance := range t.variances {
		nodes, weights := csr.Row(bends, j)
		own := 0.0
		for k, node := range nodes {
			own += weights[k] * x[node]
		}
		pull := t.linear[j]*own + t.quadratic[j]*(own*own-variance)
		for k, node := range nodes {
			room[node] += weights[k] * pull
		}
	}
	g.Solve(room)
	kernel.Axpy(1, room, x)
}
