package lgm

import (
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/likelihood"
)

// RowRange returns the n rows from first on, counted from 0, for the Rows of a Term, Covariate or Multiplier.
func RowRange(first, n int) []int {
	rows := make([]int, max(n, 0))
	for k := range rows {
		rows[k] = first + k
	}
	return rows
}

// checkRows checks that the rows are distinct, and among the model's n.
func checkRows(rows []int, n int) error {
	if rows == nil {
		return nil
	}
	seen := make([]bool, n)
	for _, row := range rows {
		if row < 0 || row >= n {
			return fault.Input("its Rows hold %d, and the model has %d rows, which count from 0", row, n)
		}
		if seen[row] {
			return fault.Input("its Rows hold %d twice", row)
		}
		seen[row] = true
	}
	return nil
}

// eachRow yields the rows, or if they are nil, all n.
func eachRow(rows []int, n int) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		if rows != nil {
			n = len(rows)
		}
		for k := range n {
			row := k
			if rows != nil {
				row = rows[k]
			}
			if !yield(row) {
				return
			}
		}
	}
}

// responses is what default priors may know of the responses.
type responses struct {
	*likelihood.Likelihood
	n        int
	offset   []float64
	anchored []bool // an intercept carries the row's level
}

func newResponses(l *likelihood.Likelihood, offset []float64) (*responses, error) {
	if l == nil || len(l.Observed) == 0 || len(l.Guess) != len(l.Observed) || l.NewEvaluator == nil {
		return nil, fault.Input("lgm: the likelihood needs at least one row, a Guess for each, and a NewEvaluator")
	}
	r := &responses{Likelihood: l, n: len(l.Observed), offset: offset, anchored: make([]bool, len(l.Observed))}
	if offset == nil {
		return r, nil
	}
	return r, checkColumn("lgm: the offset", offset, nil, r.n)
}

// observed tells which of the rows have a response.
func (r *responses) observed(rows []int) []bool {
	if rows == nil {
		return r.Observed
	}
	observed := make([]bool, len(rows))
	for k, row := range rows {
		observed[k] = r.Observed[row]
	}
	return observed
}

// level returns a typical value in the rows of the linear predictor without its offset.
func (r *responses) level(rows []int) float64 {
	sum, count := 0.0, 0.0
	for row := range eachRow(rows, r.n) {
		if r.Observed[row] {
			if sum, count = sum+r.Guess[row], count+1; r.offset != nil {
				sum -= r.offset[row]
			}
		}
	}
	return sum / max(count, 1)
}

// hasIntercept reports whether an intercept carries the level of all the rows.
func (r *responses) hasIntercept(rows []int) bool {
	for row := range eachRow(rows, r.n) {
		if !r.anchored[row] {
			return false
		}
	}
	return true
}

// unit returns the size of a large effect on the rows. Where there is no intercept, an effect may have to carry their level.
func (r *responses) unit(rows []int) float64 {
	unit := r.Unit
	if rows != nil && r.Parts != nil {
		unit = 0
		for _, part := range r.Parts {
			for _, row := range rows {
				if row >= part.FirstRow && row < part.FirstRow+len(part.Likelihood.Observed) {
					unit = max(unit, part.Likelihood.Unit)
					break
				}
			}
		}
	}
	if !(unit > 0) {
		unit = 1
	}
	if r.hasIntercept(rows) {
		return unit
	}
	return math.Hypot(unit, r.level(rows))
}
