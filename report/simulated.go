package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/lgm"
)

// responses returns the data's responses with NaN for the missing ones, or nil if simulated ones cannot be set
// beside them: in a joint model or a user's own, a point pattern, or survival times, which are simulated uncensored.
func (f Fit) responses() []float64 {
	l := f.Posterior.Likelihood()
	if l.Responses == nil || f.isPattern() || l.Spec != nil && l.Spec.Name == "weibull" {
		return nil
	}
	y := slices.Clone(l.Responses)
	for row, observed := range l.Observed {
		if !observed {
			y[row] = math.NaN()
		}
	}
	return y
}

func (f Fit) isPattern() bool {
	spec := f.Posterior.Likelihood().Spec
	return spec != nil && spec.Name == "point_pattern"
}

// simulations returns how many data sets are simulated, which is fewer for many rows.
func simulations(rows int) int { return min(max(20_000_000/rows, 40), 1000) }

// feature is some numbers that describe a data set, each at a place along an axis.
type feature struct {
	x       []float64
	measure func(y, out []float64) // out starts at zero

	observed, mean, lower, upper []float64
	draws                        [][]float64 // of each number
}

// simulate measures the features of the data y, and of data sets that the fit simulates.
func (f Fit) simulate(ctx context.Context, y []float64, features ...*feature) error {
	fitted, err := f.Posterior.Fitted(ctx, lgm.PredictOptions{Scale: lgm.Observation, Draws: simulations(len(y))})
	if err != nil {
		return err
	}
	total := 0
	for _, ft := range features {
		total += len(ft.x)
	}
	draws, err := fitted.Apply(ctx, make([]string, total), func(rows, out []float64) {
		for _, ft := range features {
			ft.measure(rows, out[:len(ft.x)])
			out = out[len(ft.x):]
		}
	})
	if err != nil {
		return err
	}
	estimates, err := draws.Summary([]float64{0.025, 0.975})
	if err != nil {
		return err
	}
	rest := draws.Draws
	for _, ft := range features {
		ft.draws, rest = rest[:len(ft.x)], rest[len(ft.x):]
		ft.observed = make([]float64, len(ft.x))
		ft.measure(y, ft.observed)
		for _, e := range estimates[:len(ft.x)] {
			ft.mean, ft.lower, ft.upper = append(ft.mean, e.Mean), append(ft.lower, e.Quantiles[0]), append(ft.upper, e.Quantiles[1])
		}
		estimates = estimates[len(ft.x):]
	}
	return nil
}

// layers draws the data's feature over that of the simulations.
func (ft *feature) layers() []Layer {
	return []Layer{
		Line{Name: "simulated", X: ft.x, Y: ft.mean, Lower: ft.lower, Upper: ft.upper, Style: Style{Size: 1}},
		Points{Name: "data", X: ft.x, Y: ft.observed, Style: Style{Color: Black, Size: min(max(12/math.Sqrt(float64(len(ft.x))), 1.2), 2.2), Opacity: 1}},
	}
}

// meanAlong is the mean response in about the given number of bins of x, which hold like numbers of rows.
// Rows without a response count only at a value of x that has no others, and form bins of their own.
func meanAlong(x, y []float64, bins int) *feature {
	order, seen := make([]int, len(x)), map[float64]bool{}
	for row := range x {
		order[row], seen[x[row]] = row, seen[x[row]] || !math.IsNaN(y[row])
	}
	order = slices.DeleteFunc(order, func(row int) bool { return math.IsNaN(y[row]) && seen[x[row]] })
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	fill := len(order) / bins
	if len(seen) <= bins {
		fill = 0
	}
	var groups [][]int
	for first, k := 0, 1; k <= len(order); k++ {
		if k == len(order) || x[order[k]] != x[order[k-1]] && (k-first > fill || seen[x[order[k]]] != seen[x[order[k-1]]] && len(groups) < 2*bins) {
			groups, first = append(groups, order[first:k]), k
		}
	}
	ft := &feature{x: make([]float64, len(groups)), measure: func(y, out []float64) {
		for g, rows := range groups {
			for _, row := range rows {
				out[g] += y[row] / float64(len(rows))
			}
		}
	}}
	ft.measure(x, ft.x)
	return ft
}

// distribution is the share of the responses in each of up to 25 bins. The outermost bins are open.
func distribution(y []float64) *feature {
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(y), math.IsNaN)))
	n, tail := len(sorted), len(sorted)/200
	bulk := span{sorted[tail], sorted[n-1-tail]}
	bins := min(4+int(1.5*math.Cbrt(float64(n))), 25)
	width := bulk.opened().width() / float64(bins)
	if !slices.ContainsFunc(sorted, func(v float64) bool { return v != math.Trunc(v) }) {
		width = max(math.Ceil(bulk.width()/float64(bins+5)), 1)
		bins, bulk.low = max(int(bulk.width()/width)+1, 2), bulk.low-0.5
	}
	ft := &feature{measure: func(values, out []float64) {
		for row, v := range values {
			if !math.IsNaN(y[row]) && !math.IsNaN(v) {
				out[int(min(max((v-bulk.low)/width, 0), float64(bins-1)))] += 1 / float64(n)
			}
		}
	}}
	for i := range bins {
		ft.x = append(ft.x, bulk.low+(float64(i)+0.5)*width)
	}
	return ft
}
