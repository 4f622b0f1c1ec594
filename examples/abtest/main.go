// Command abtest judges a new checkout page, B, against the old one, A, in eight markets of very different sizes. The markets
// share what they know: each has its own rate and its own lift, drawn around common ones.
//
// The data are simulated, with a true lift of 8% in the odds that varies a little between markets.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// cells has a row for each market and page: A's, and then B's.
type cells struct {
	market, page          []string
	isB, visitors, orders []float64
}

func (c *cells) add(market string, visitors, ordersA, ordersB float64) {
	c.market, c.page, c.isB = append(c.market, market, market), append(c.page, "A", "B"), append(c.isB, 0, 1)
	c.visitors, c.orders = append(c.visitors, visitors, visitors), append(c.orders, ordersA, ordersB)
}

func simulate() (c cells) {
	rng, visitors := rand.New(rand.NewPCG(1, 2)), 64000.0
	for _, market := range []string{"US", "DE", "UK", "FR", "NL", "SE", "NZ", "IS"} {
		base, lift := -3+0.3*rng.NormFloat64(), math.Log(1.08)+0.03*rng.NormFloat64()
		orders := func(logOdds float64) float64 {
			return distuv.Binomial{N: visitors, P: 1 / (1 + math.Exp(-logOdds)), Src: rng}.Rand()
		}
		c.add(market, visitors, orders(base), orders(base+lift))
		visitors /= 2
	}
	return c
}

func (c cells) model() lgm.Model {
	return lgm.Model{
		Likelihood: likelihood.Binomial{Y: c.orders, Trials: c.visitors},
		Fixed:      []lgm.Covariate{lgm.Intercept(), {Name: "B", Values: c.isB, Prior: prior.Normal(0, 0.2)}},
		Terms: []lgm.Term{
			{Name: "market", Field: gmrf.IID{}, Labels: c.market},
			{Name: "lift", Field: gmrf.IID{Scale: prior.HalfNormal(0.1)}, Labels: c.market, By: c.isB},
		},
	}
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	data := simulate()
	posterior, err := lgm.Fit(ctx, data.model(), lgm.Options{})
	if err != nil {
		return err
	}
	// A market that took no part gets the population's lift, with the spread between markets added.
	rows := data
	rows.add("new", 0, math.NaN(), math.NaN())
	rates, err := posterior.Predict(ctx, rows.model(), lgm.PredictOptions{})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%-6s %9s %9s %9s %18s %9s\n", "market", "visitors", "raw lift", "pooled", "90% interval", "P(B > A)")
	for a := 0; a < rates.Len(); a += 2 {
		contrast, err := rates.Contrast(ctx, []int{a}, []int{a + 1})
		if err != nil {
			return err
		}
		printLift(w, rows.market[a], 2*rows.visitors[a], rows.orders[a+1]/rows.orders[a], contrast)
	}

	// The orders that each page would bring from all the visitors are a weighted total of the rates.
	orders, err := rates.Totals(ctx, rows.page, rows.visitors)
	if err != nil {
		return err
	}
	overall, err := orders.Contrast("A", "B")
	if err != nil {
		return err
	}
	var visitors float64
	var seen [2]float64
	for row, count := range data.orders {
		visitors, seen[row%2] = visitors+data.visitors[row], seen[row%2]+count
	}
	printLift(w, "all", visitors, seen[1]/seen[0], overall)
	return nil
}

func printLift(w io.Writer, market string, visitors, raw float64, c lgm.Contrast) {
	percent := func(ratio float64) string {
		if math.IsNaN(ratio) {
			return "-"
		}
		return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
	}
	interval := percent(c.Ratio.Quantile(0.05)) + " to " + percent(c.Ratio.Quantile(0.95))
	fmt.Fprintf(w, "%-6s %9.0f %9s %9s %18s %9.3f\n", market, visitors, percent(raw), percent(c.Ratio.Quantile(0.5)), interval, c.Probability)
}
