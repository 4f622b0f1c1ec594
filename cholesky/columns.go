package cholesky

import (
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/ordering"
)

const none = ordering.None

// columns is the pattern of the sparse columns of the factor, below the diagonal, with rows
// ascending. Their values are those of LDLᵀ with a unit diagonal, which needs no square root.
type columns struct {
	start []int32
	row   []int32
}

func (c *columns) count() int { return len(c.start) - 1 }

func (c *columns) rows(j int32) []int32 { return c.row[c.start[j]:c.start[j+1]] }

// forward replaces x with L⁻¹x, as far as these columns go.
func (c *columns) forward(lower, x []float64) {
	row, lower := c.row, lower[:len(c.row)]
	k := 0
	for j, end := range c.start[1:] {
		for known := x[j]; k < int(end); k++ {
			x[row[k]] -= lower[k] * known
		}
	}
}

// backward replaces x with L⁻ᵀx, given the result past these columns.
func (c *columns) backward(lower, x []float64) {
	row, lower := c.row, lower[:len(c.row)]
	k := len(row) - 1
	for j := c.count() - 1; j >= 0; j-- {
		sum := x[j]
		for first := int(c.start[j]); k >= first; k-- {
			sum -= lower[k] * x[row[k]]
		}
		x[j] = sum
	}
}

// lanes holds one row of several right-hand sides.
type lanes = [kernel.Tile]float64

func subtractLanes(x *lanes, weight float64, y *lanes) {
	x[0], x[1], x[2], x[3] = x[0]-weight*y[0], x[1]-weight*y[1], x[2]-weight*y[2], x[3]-weight*y[3]
	x[4], x[5], x[6], x[7] = x[4]-weight*y[4], x[5]-weight*y[5], x[6]-weight*y[6], x[7]-weight*y[7]
}

// forwardLanes replaces x with D⁻¹L⁻¹x, as far as these columns go.
func (c *columns) forwardLanes(lower, reciprocal []float64, x []lanes) {
	for j := range c.count() {
		for k := c.start[j]; k < c.start[j+1]; k++ {
			subtractLanes(&x[c.row[k]], lower[k], &x[j])
		}
		for lane := range x[j] {
			x[j][lane] *= reciprocal[j]
		}
	}
}

func (c *columns) backwardLanes(lower []float64, x []lanes) {
	for j := c.count() - 1; j >= 0; j-- {
		for k := c.start[j+1] - 1; k >= c.start[j]; k-- {
			subtractLanes(&x[j], lower[k], &x[c.row[k]])
		}
	}
}
