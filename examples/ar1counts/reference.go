package main

import (
	_ "embed"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// stanQuantiles come from NUTS in CmdStan 2.39: 4 chains of 40,000 draws, with no divergence and a worst R-hat of 1.0001.
//
//go:embed stan.csv
var stanQuantiles string

// distanceFromStan returns the largest Kolmogorov-Smirnov distance of any marginal that stanQuantiles has.
func distanceFromStan(p *lgm.Posterior) (distance float64) {
	stan := must(table.ReadCSV(strings.NewReader(stanQuantiles), table.Options{}))
	column := func(name string) []float64 { return must(must(stan.Column(name)).Numbers()) }
	probabilities := column("probability")
	for _, name := range stan.Names()[1:] {
		ours := must(p.Marginal(name))
		for i, quantile := range column(name) {
			distance = max(distance, math.Abs(ours.CDF(quantile)-probabilities[i]))
		}
	}
	return distance
}

// coupling returns the correlation, over the draws, of the innovations' sd with the standard deviation of the path.
func coupling(p *lgm.Posterior) float64 {
	sds, path := pooled(p, "f.sd"), make([][]float64, len(counts))
	for t := range path {
		path[t] = pooled(p, fmt.Sprintf("f[%d]", t+1))
	}
	spreads, one := make([]float64, len(sds)), make([]float64, len(counts))
	for i := range spreads {
		for t := range one {
			one[t] = path[t][i]
		}
		spreads[i] = stat.StdDev(one, nil)
	}
	return stat.Correlation(sds, spreads, nil)
}
