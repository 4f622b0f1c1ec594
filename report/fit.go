package report

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
)

// Fit draws a fitted model. Only Posterior is needed; each other field adds to the pictures.
// A method that has nothing to draw returns a Figure without plots.
type Fit struct {
	Posterior *lgm.Posterior
	// Model is the one that was fitted. With it, the data are drawn along their times and covariates,
	// and fields are shown where the data are.
	Model lgm.Model
	// Title heads the page, and Formula stands under it.
	Title, Formula string
	// Response names the response on axes.
	Response string
	// Maps has the shapes of a term's areas, under the term's name. They are matched to its graph by label.
	Maps map[string]*areal.Map
	// Notes are further doubts to show beside the fit's own warnings.
	Notes []string
}

// mostPanels limits the plots in a figure. The table on the page lists all parameters.
const mostPanels = 24

func (f Fit) check() error {
	if f.Posterior == nil {
		return fault.Input("report: the Fit has no Posterior")
	}
	return nil
}

// estimated lists the parameters of a kind that vary, without the precisions that restate standard deviations.
func (f Fit) estimated(kind lgm.Kind) []string {
	names := slices.DeleteFunc(f.Posterior.Names(kind), func(name string) bool {
		if kind != lgm.Hyper {
			return false
		}
		prior, _ := f.Posterior.Prior(name)
		m, err := f.Posterior.Marginal(name)
		return err != nil || prior.IsPrecision || m.Quantile(0.1) == m.Quantile(0.9)
	})
	return names[:min(len(names), mostPanels)]
}

// orEstimated returns the names or, if they are nil, those of the hyperparameters and the coefficients.
func (f Fit) orEstimated(names []string) []string {
	if names == nil {
		return append(f.estimated(lgm.Hyper), f.estimated(lgm.Fixed)...)
	}
	return names
}

// axisOf returns an axis that shows the bulk of a distribution, on a logarithmic scale if its upper tail is long.
func axisOf(d Distribution) Axis {
	low, median, high := d.Quantile(0.001), d.Quantile(0.5), d.Quantile(0.999)
	if low > 0 && high > 12*median {
		return Axis{Log: true, Min: max(d.Quantile(0.002), median/1e4), Max: min(d.Quantile(0.998), median*1e6)}
	}
	margin := (high - low) / 12
	if low > 0 && low < margin {
		return Axis{Min: min(low, high/1000), Max: high + margin}
	}
	return Axis{Min: low - margin, Max: high + margin}
}

// curve is a density that Density can draw between the limits of an axis.
type curve func(x float64) float64

func (c curve) Prob(x float64) float64 { return c(x) }
func (curve) Quantile(float64) float64 { return math.NaN() }

// Marginals draws the posterior density of each named parameter over its prior.
// By default it takes the hyperparameters and the coefficients, up to 24 of each.
func (f Fit) Marginals(names ...string) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	var figure Figure
	for _, name := range f.orEstimated(names) {
		m, err := f.Posterior.Marginal(name)
		if err != nil {
			return Figure{}, err
		}
		plot := Plot{Title: name, X: axisOf(m), Y: Axis{Names: []string{}}}
		// The posterior sets the height, since a prior may have a pole.
		_, heights := densityCurve(m.Prob, plot.X)
		plot.Y.Max = 1.08 * Axis{}.reach([][]float64{heights}).high
		plot.Add(Density{Name: "posterior", Of: m, Fill: true})
		if prior, _ := f.Posterior.Prior(name); prior.Prob != nil {
			plot.Add(Density{Name: "prior", Of: curve(prior.Prob), Style: Style{Color: Black, Dashed: true, Size: 1}})
		}
		figure.Plots = append(figure.Plots, plot)
	}
	return figure, nil
}

// Traces draws the chains of each named parameter that was sampled, thinned to 500 draws each.
// By default it takes the hyperparameters and the coefficients.
func (f Fit) Traces(names ...string) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	var figure Figure
	for _, name := range f.orEstimated(names) {
		chains, err := f.Posterior.Draws(name)
		if err != nil {
			return Figure{}, err
		}
		if chains == nil {
			continue
		}
		m, err := f.Posterior.Marginal(name)
		if err != nil {
			return Figure{}, err
		}
		plot := Plot{Title: name, Y: Axis{Log: axisOf(m).Log}, NoLegend: true}
		for _, chain := range chains[:min(len(chains), 8)] {
			plot.Add(Line{X: thin(orCounting(nil, len(chain)), 500), Y: thin(chain, 500), Style: traceStyle()})
		}
		figure.Plots = append(figure.Plots, plot)
	}
	return figure, nil
}

// thin returns at most n of the values, evenly spread from the first to the last.
func thin[T any](values []T, n int) []T {
	if len(values) <= n {
		return values
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = values[i*(len(values)-1)/(n-1)]
	}
	return kept
}

// summary returns every parameter with its median and 95% interval.
func (f Fit) summary(ctx context.Context) ([]lgm.Row, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	return f.Posterior.Summary(ctx, []float64{0.025, 0.5, 0.975})
}
