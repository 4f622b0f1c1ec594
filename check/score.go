package check

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/lgm"
)

// Score estimates how well a model predicts new data, as the expected log predictive density. Higher is better, and -2 times it
// is on the scale of a deviance.
type Score struct {
	ELPD, StdErr float64
	// Pointwise has each row's share of ELPD, and NaN for a row without a response.
	Pointwise []float64
	// Doubtful lists the rows, from 0, whose share cannot be relied on.
	Doubtful []int

	groups []string // that were left out together
}

func newScore(pointwise []float64, doubtful func(row int) bool) Score {
	s := Score{Pointwise: pointwise}
	s.ELPD, s.StdErr = total(pointwise)
	for row, value := range pointwise {
		if !math.IsNaN(value) && doubtful(row) {
			s.Doubtful = append(s.Doubtful, row)
		}
	}
	return s
}

// present returns the values that are not NaN.
func present(values []float64) (kept []float64) {
	for _, value := range values {
		if !math.IsNaN(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// total returns the sum of the values that are not NaN, and its standard error if they are a random sample.
func total(values []float64) (sum, stdErr float64) {
	values = present(values)
	for _, value := range values {
		sum += value
	}
	return sum, math.Sqrt(float64(len(values)) * kernel.Variance(values))
}

// LOO scores each row given all the others. Its Pointwise are the logarithms of the conditional predictive ordinates (CPO).
// It integrates the row's latent values out, and so holds even where each row has one of its own, on which sampling fails.
func LOO(ctx context.Context, posterior *lgm.Posterior) (Score, error) {
	return LeaveGroupOut(ctx, posterior, nil)
}

// LeaveGroupOut scores each row given the rows of all other groups, which tells how well a new site, subject or period is predicted.
// Groups has a label for each row. The standard error counts each group as one observation.
func LeaveGroupOut(ctx context.Context, posterior *lgm.Posterior, groups []string) (Score, error) {
	const leastEfficiency = 0.1
	logDensity, efficiency, err := posterior.LeaveOut(ctx, groups)
	if err != nil {
		return Score{}, err
	}
	s := newScore(logDensity, func(row int) bool { return efficiency[row] < leastEfficiency })
	s.groups = append([]string(nil), groups...)
	_, s.StdErr = total(byGroup(logDensity, groups))
	return s, nil
}

// byGroup sums the values that are not NaN within each group. Without groups it returns them as they are.
func byGroup(values []float64, groups []string) (sums []float64) {
	if groups == nil {
		return values
	}
	places := map[string]int{}
	for row, value := range values {
		if math.IsNaN(value) {
			continue
		}
		place, seen := places[groups[row]]
		if !seen {
			place, places[groups[row]], sums = len(sums), len(sums), append(sums, 0)
		}
		sums[place] += value
	}
	return sums
}
