// Command twopart fits a two-part model to a simulated trawl survey: whether a haul caught the species, and how many
// kilograms if it did. Both parts see one Matérn field, the second through an estimated multiplier.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/report"
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

// The simulation's multiplier, and its field.
const onWeight = 0.5

func habitat(p mesh.Point) float64 {
	return 1.5*math.Sin(p.X/12)*math.Cos(p.Y/10) + math.Sin((p.X+p.Y)/16)
}

type survey struct {
	hauls, catches []mesh.Point
	found, kg      []float64
}

func simulate(n int) (s survey) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		p := mesh.Point{X: 100 * random.Float64(), Y: 70 * random.Float64()}
		found := distuv.Bernoulli{P: 1 / (1 + math.Exp(-habitat(p))), Src: random}.Rand()
		s.hauls, s.found = append(s.hauls, p), append(s.found, found)
		if found == 1 {
			mean := 20 * math.Exp(onWeight*habitat(p))
			s.catches, s.kg = append(s.catches, p), append(s.kg, distuv.Gamma{Alpha: 4, Beta: 4 / mean, Src: random}.Rand())
		}
	}
	return s
}

func run(ctx context.Context, w io.Writer, out string) error {
	s := simulate(600)
	sea := mesh.Region{mesh.Box{Max: mesh.Point{X: 100, Y: 70}}.Polygon()}
	m, err := mesh.Build(ctx, nil, mesh.Options{Boundary: sea, MaxEdge: 7})
	if err != nil {
		return err
	}
	presence, weight := lgm.Intercept(), lgm.Intercept()
	presence.Name, presence.Rows = "presence", lgm.RowRange(0, len(s.hauls))
	weight.Name, weight.Rows = "weight", lgm.RowRange(len(s.hauls), len(s.catches))
	posterior, err := lgm.Fit(ctx, lgm.Model{
		Likelihood: likelihood.Stack{
			{Name: "found", Family: likelihood.Bernoulli{Y: s.found}},
			{Name: "kg", Family: likelihood.Gamma{Y: s.kg}},
		},
		Fixed: []lgm.Covariate{presence, weight},
		Terms: []lgm.Term{{
			Name: "habitat", Field: gmrf.Matern{Mesh: m}, Points: slices.Concat(s.hauls, s.catches),
			Multipliers: []lgm.Multiplier{{Name: "on_weight", Rows: weight.Rows}},
		}},
	}, lgm.Options{Engine: lgm.INLA{}})
	if err != nil {
		return err
	}
	fmt.Fprintln(w, posterior)

	var truth, fitted, atHauls, trueAtHauls []float64
	for i, p := range m.Nodes() {
		value, err := posterior.Marginal(fmt.Sprintf("habitat[%d]", i+1))
		if err != nil {
			return err
		}
		truth, fitted = append(truth, habitat(p)), append(fitted, value.Mean())
	}
	for _, p := range s.hauls {
		location, _ := m.Locate(p)
		atHauls, trueAtHauls = append(atHauls, location.Interpolate(fitted)), append(trueAtHauls, habitat(p))
	}
	fmt.Fprintf(w, "The fitted field has a correlation of %.2f with the true one.\n", stat.Correlation(atHauls, trueAtHauls, nil))

	figure, err := report.Fit{Posterior: posterior}.Marginals("habitat.on_weight")
	if err != nil {
		return err
	}
	figure.Plots[0].Add(report.VRule{Name: "truth", X: onWeight})
	colors := report.Colors{Min: -2.5, Max: 2.5, Diverging: true}
	figure.Plots = append(figure.Plots,
		report.Plot{Title: "true field", Layers: []report.Layer{report.Surface{Mesh: m, Values: truth, Within: sea, Colors: colors}}},
		report.Plot{Title: "posterior mean", Layers: []report.Layer{report.Surface{Mesh: m, Values: fitted, Within: sea, Colors: colors}}})
	figure.Width, figure.Height = 960, 210
	return figure.Save(filepath.Join(out, "twopart.png"))
}
