package report

import (
	"slices"

	"github.com/latentgo/latent/lgm"
)

// cloud is where an engine evaluated one parameter.
type cloud struct {
	axis                    Axis
	draws, diverged, design []float64
	weights                 []float64
}

// Pairs draws each pair of the named hyperparameters: their draws, with divergences marked, or the points of the
// design, larger where they weigh more. By default it takes the first five.
func (f Fit) Pairs(names ...string) (Figure, error) {
	if err := f.check(); err != nil {
		return Figure{}, err
	}
	if names == nil {
		names = f.estimated(lgm.Hyper)
		names = names[:min(len(names), 5)]
	}
	var figure Figure
	clouds := make([]cloud, len(names))
	for j, name := range names {
		var err error
		if clouds[j], err = f.cloud(name); err != nil {
			return Figure{}, err
		}
		y := clouds[j]
		for _, x := range clouds[:j] {
			if layers := x.against(y); layers != nil {
				figure.Plots = append(figure.Plots, Plot{X: x.axis, Y: y.axis, Layers: layers})
			}
		}
	}
	if n := len(figure.Plots); n > 0 {
		figure.Columns, figure.Width, figure.Height = min(n, 3), pageWidth/3*float64(min(n, 3)), 200*float64((n+2)/3)
	}
	return figure, nil
}

func (f Fit) cloud(name string) (c cloud, err error) {
	chains, err := f.Posterior.Draws(name)
	if err != nil {
		return c, err
	}
	if c.design, c.weights, err = f.Posterior.DesignPoints(name); err != nil {
		return c, err
	}
	for k, transitions := range f.Posterior.Transitions() {
		for i, step := range transitions {
			if step.Divergent && k < len(chains) && len(chains[k]) == len(transitions) {
				c.diverged = append(c.diverged, chains[k][i])
			}
		}
	}
	c.draws, c.diverged = thin(slices.Concat(chains...), 1000), thin(c.diverged, 300)
	c.design, c.weights = thin(c.design, 1000), thin(c.weights, 1000)
	c.axis.Label = name
	if all := slices.Concat(c.draws, c.design); all != nil {
		c.axis.Log = slices.Min(all) > 0 && slices.Max(all) > 10*slices.Min(all)
	}
	return c, nil
}

func (x cloud) against(y cloud) (layers []Layer) {
	if x.draws != nil && len(x.draws) == len(y.draws) {
		layers = append(layers, Points{Name: "draws", X: x.draws, Y: y.draws})
	}
	if x.diverged != nil && len(x.diverged) == len(y.diverged) {
		layers = append(layers, Points{Name: "divergences", X: x.diverged, Y: y.diverged, Style: Style{Color: Red, Marker: Cross, Size: 2.5, Opacity: 1}})
	}
	if x.design != nil && y.design != nil {
		layers = append(layers, Points{Name: "design points", X: x.design, Y: y.design, Weights: x.weights, Style: Style{Color: Blue, Size: 5, Opacity: 0.55}})
	}
	return layers
}
