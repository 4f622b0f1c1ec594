package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/check"
)

// checks is how a model holds up against its data.
type checks struct {
	figure, forecast Figure
	statistics       [][]string
	finding          string
	misfit           bool
}

// Checks holds the model against its data. It draws the PIT values given the other rows, and beside data that the fit
// simulates, the distribution of the responses and their mean along up to four covariates of the Model.
func (f Fit) Checks(ctx context.Context) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	c, err := f.checks(ctx)
	return c.figure, err
}

func (f Fit) checks(ctx context.Context) (c checks, err error) {
	if f.isPattern() || !slices.Contains(f.Posterior.Likelihood().Observed, true) {
		return c, nil
	}
	pit, err := check.PIT(ctx, f.Posterior, 0)
	if err != nil {
		return checks{}, err
	}
	c.figure.Plots = []Plot{PIT(pit)}
	// With many rows, departures that are too small to matter are significant too.
	distance, pValue := check.Uniformity(pit)
	c.misfit = pValue < 0.001 && distance > 0.03
	c.finding = "Predicting each response from the other rows shows no clear misfit."
	if c.misfit {
		c.finding = fmt.Sprintf("The responses do not fall where the other rows predict them: probabilities are off by up to %.2f. See the checks below.", distance)
	}
	y := f.responses()
	if y == nil {
		return c, nil
	}
	response := cmp.Or(f.Response, "response")
	features, plots := []*feature{distribution(y)}, []Plot{{Title: "distribution", X: Axis{Label: response}, Y: Axis{Label: "share of rows"}}}
	for _, covariate := range f.Model.Fixed {
		if x := covariate.Values; len(x) == len(y) && slices.Min(x) < slices.Max(x) && len(features) <= 4 {
			features = append(features, meanAlong(x, y, 12))
			plots = append(plots, Plot{Title: "along " + covariate.Name, X: Axis{Label: covariate.Name}, Y: Axis{Label: "mean " + response}})
		}
	}
	// Simulating is most of a page's work, so one set of simulations serves all of it.
	overall := statistics(y)
	features = append(features, overall)
	course, axis := f.course(y)
	if course != nil {
		features = append(features, course)
	}
	if err := f.simulate(ctx, y, features...); err != nil {
		return checks{}, err
	}
	if course != nil {
		c.forecast = f.forecast(course, axis)
	}
	for k, plot := range plots {
		plot.Layers = features[k].layers()
		c.figure.Plots = append(c.figure.Plots, plot)
	}
	c.figure.Columns, c.figure.Width = min(len(c.figure.Plots), 3), pageWidth
	rows, _ := c.figure.grid()
	c.figure.Height = 200 * float64(rows)
	c.statistics = tabulate(overall)
	return c, nil
}

// statistics is the default statistics of package check, over the rows that have a response.
func statistics(y []float64) *feature {
	list, missing := check.DefaultStatistics(), slices.ContainsFunc(y, math.IsNaN)
	return &feature{x: make([]float64, len(list)), measure: func(values, out []float64) {
		kept := values
		if missing {
			kept = make([]float64, 0, len(values))
			for row, v := range values {
				if !math.IsNaN(y[row]) {
					kept = append(kept, v)
				}
			}
		}
		for k, s := range list {
			out[k] = s.Of(kept)
		}
	}}
}

// tabulate lists those statistics that vary between simulations or differ from the data's.
func tabulate(ft *feature) (cells [][]string) {
	for k, s := range check.DefaultStatistics() {
		observed, sorted := ft.observed[k], slices.Sorted(slices.Values(ft.draws[k]))
		if !showable(sorted[0]) || sorted[0] == observed && sorted[len(sorted)-1] == observed {
			continue
		}
		line := []string{s.Name}
		for _, v := range []float64{observed, stat.Quantile(0.025, stat.Empirical, sorted, nil), stat.Quantile(0.975, stat.Empirical, sorted, nil)} {
			line = append(line, fixed(v, math.Inf(1)))
		}
		below, _ := slices.BinarySearch(sorted, observed)
		above := floats.Count(func(v float64) bool { return v > observed }, sorted)
		ties := len(sorted) - below - above
		cells = append(cells, append(line, fixed((float64(above)+float64(ties)/2)/float64(len(sorted)), 2)))
	}
	return cells
}

// PIT draws a histogram of probability integral transforms, which should be level, with lines between which
// about 95% of the bars of uniform values end.
func PIT(values []float64) Plot {
	const bins = 10
	n := float64(len(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
	spread, limit := 1.96*math.Sqrt((bins-1)/n), Style{Color: Black, Dashed: true}
	return Plot{Title: "PIT", X: Axis{Max: 1, Label: "probability below the response"}, Y: Axis{Label: "density"}, Layers: []Layer{
		Histogram{Name: "data", Values: values, Bins: bins},
		HRule{Name: "95% limits", Y: 1 + spread, Style: limit}, HRule{Y: max(1-spread, 0), Style: limit},
	}}
}
