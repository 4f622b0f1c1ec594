package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/check"
)

// checks is how a model holds up against its data.
type checks struct {
	figure     Figure
	statistics [][]string
	finding    string
	misfit     bool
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
	if err := f.simulate(ctx, y, features...); err != nil {
		return checks{}, err
	}
	for k, plot := range plots {
		plot.Layers = features[k].layers()
		c.figure.Plots = append(c.figure.Plots, plot)
	}
	c.figure.Columns, c.figure.Width = min(len(c.figure.Plots), 3), pageWidth
	rows, _ := c.figure.grid()
	c.figure.Height = 200 * float64(rows)
	if c.statistics, err = f.statistics(ctx, y); err != nil {
		return checks{}, err
	}
	return c, nil
}

// statistics tabulates those features of the responses that vary between simulations or differ from the data's.
func (f Fit) statistics(ctx context.Context, y []float64) (cells [][]string, _ error) {
	replications, err := check.PosteriorPredictive(ctx, f.Posterior, y, check.DrawOptions{Draws: simulations(len(y))})
	for _, r := range replications {
		sorted := slices.Sorted(slices.Values(r.Replicated))
		if !showable(sorted[0]) || sorted[0] == r.Observed && sorted[len(sorted)-1] == r.Observed {
			continue
		}
		line := []string{r.Name}
		for _, v := range []float64{r.Observed, stat.Quantile(0.025, stat.Empirical, sorted, nil), stat.Quantile(0.975, stat.Empirical, sorted, nil)} {
			line = append(line, fixed(v, math.Inf(1)))
		}
		cells = append(cells, append(line, fixed(r.PValue, 2)))
	}
	return cells, err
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
