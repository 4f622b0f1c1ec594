// Command ar1counts fits one model with every engine: 40 counts whose log mean is an AR(1) series plus noise.
// The hyperparameters' posterior is a curved ridge, which a fixed design of 15 points cannot follow.
//
// The data are simulated as in the Latte.jl tutorial on HMC-Laplace.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	draws := flag.Int("draws", 5000, "draws in each of the samplers' 4 chains; the reference has five times as many")
	flag.Parse()
	if _, err := run(context.Background(), os.Stdout, filepath.Join(*out, "ar1counts.png"), *draws); err != nil {
		log.Fatal(err)
	}
}

var counts = []float64{
	4, 4, 3, 3, 2, 1, 5, 8, 12, 8, 4, 0, 2, 4, 3, 5, 2, 0, 0, 4,
	2, 1, 6, 3, 3, 1, 0, 0, 3, 1, 3, 1, 4, 4, 8, 0, 0, 0, 1, 2,
}

var parameters = []string{"f.prec", "f.rho", "u.prec"}

// fit is what one engine made of the model. Its distances are from the reference, for each of the parameters.
type fit struct {
	*lgm.Posterior
	elapsed   time.Duration
	distances []float64
	rHat      float64
}

// study holds the fits by the names of their engines.
type study struct {
	reference *lgm.Posterior
	fits      map[string]fit

	fromStan, coupling float64 // of the reference
}

func run(ctx context.Context, w io.Writer, picture string, draws int) (*study, error) {
	times := floats.Span(make([]float64, len(counts)), 1, float64(len(counts)))
	model := lgm.Model{
		Likelihood: likelihood.Poisson{Y: counts},
		Terms: []lgm.Term{
			{Name: "f", Values: times, Field: gmrf.AR1{Scale: prior.PCPrecision(1, 0.01), Rho: prior.PCPositiveCor(0.7, 0.1)}},
			{Name: "u", Values: times, Field: gmrf.IID{Scale: prior.PCPrecision(1, 0.01)}},
		},
	}
	s := &study{fits: map[string]fit{}}
	var err error
	if s.reference, err = lgm.Fit(ctx, model, lgm.Options{Engine: lgm.Exact{Draws: 5 * draws}, Seed: 2}); err != nil {
		return nil, err
	}
	s.fromStan, s.coupling = distanceFromStan(s.reference), coupling(s.reference)
	fmt.Fprintf(w, "The reference, from 4 × %d draws:\n\n%v\n", 5*draws, s.reference)
	fmt.Fprintf(w, "It is within a KS distance of %.3f of a long run of Stan. Over its draws, f.sd has a correlation of %.2f\n", s.fromStan, s.coupling)
	fmt.Fprint(w, "with the spread of the path, so each sd belongs to its path.\n\n")

	rows := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(rows, "engine\ttime\tR-hat\tf.prec: median\t97.5%\tKS\tf.rho: median\t97.5%\tKS\tu.prec: median\t97.5%\tKS\t")
	for _, engine := range []lgm.Engine{lgm.Mode{}, lgm.INLA{}, lgm.NUTS{Draws: draws}, lgm.Auto{}, lgm.Exact{Draws: draws}} {
		start := time.Now()
		posterior, err := lgm.Fit(ctx, model, lgm.Options{Engine: engine, Seed: 1})
		if err != nil {
			return nil, err
		}
		f := s.compare(posterior, time.Since(start))
		s.fits[engine.String()] = f
		f.print(rows)
	}
	if err := rows.Flush(); err != nil {
		return nil, err
	}
	if err := s.draw(picture); err != nil {
		return nil, err
	}
	fmt.Fprintf(w, "\nKS is the largest gap to the reference's distribution function. The picture is %s.\n", picture)
	return s, nil
}

// must is for lookups by names that the model is known to have.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func pooled(p *lgm.Posterior, name string) []float64 { return slices.Concat(must(p.Draws(name))...) }

func (s *study) compare(posterior *lgm.Posterior, elapsed time.Duration) fit {
	f := fit{Posterior: posterior, elapsed: elapsed}
	for _, name := range parameters {
		f.distances = append(f.distances, diagnostic.KS(must(s.reference.Draws(name)), must(posterior.Marginal(name)).CDF))
		if chains := must(posterior.Draws(name)); chains != nil {
			f.rHat = max(f.rHat, diagnostic.Mix(chains).RHat)
		}
	}
	return f
}

func (f fit) print(w io.Writer) {
	rHat := "-"
	if f.rHat > 0 {
		rHat = fmt.Sprintf("%.3f", f.rHat)
	}
	fmt.Fprintf(w, "%s\t%.1f ms\t%s\t", f.Engine(), f.elapsed.Seconds()*1000, rHat)
	for k, name := range parameters {
		m := must(f.Marginal(name))
		fmt.Fprintf(w, "%.3g\t%.3g\t%.3f\t", m.Quantile(0.5), m.Quantile(0.975), f.distances[k])
	}
	fmt.Fprintln(w)
}
