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

// forward applies the columns from one up to another in the solution of Lx = b.
func (c *columns) forward(lower, x []float64, from, to int) {
	k, row := int(c.start[from]), c.row[:c.start[to]]
	if k == len(row) {
		return
	}
	lower = lower[:len(row)]
	ends := c.start[from+1 : to+1]
	for j, known := range x[from:][:len(ends)] {
		switch end := int(ends[j]); end - k {
		case 1:
			x[row[k]] -= lower[k] * known
			k++
		case 2:
			x[row[k]] -= lower[k] * known
			x[row[k+1]] -= lower[k+1] * known
			k += 2
		default:
			for ; k < end; k++ {
				x[row[k]] -= lower[k] * known
			}
		}
	}
}

// backward applies the same columns in the solution of Lᵀx = b.
func (c *columns) backward(lower, x []float64, from, to int) {
	row := c.row[:c.start[to]]
	k := len(row)
	if k == int(c.start[from]) {
		return
	}
	lower = lower[:len(row)]
	starts := c.start[from:to]
	own := x[from:][:len(starts)]
	for j := len(starts) - 1; j >= 0; j-- {
		switch first := int(starts[j]); k - first {
		case 1:
			k--
			own[j] -= lower[k] * x[row[k]]
		case 2:
			k -= 2
			own[j] = own[j] - lower[k+1]*x[row[k+1]] - lower[k]*x[row[k]]
		default:
			sum := own[j]
			for k > first {
				k--
				sum -= lower[k] * x[row[k]]
			}
			own[j] = sum
		}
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
