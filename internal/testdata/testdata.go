// Package testdata holds reference cases for the tests, examples and benchmarks: data sets with a model
// and its exact posterior, computed without this library. Each case.json credits the source of its data.
package testdata

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"sort"
)

//go:embed cases
var files embed.FS

// Case is a data set with its model and exact posterior.
type Case struct {
	Name       string
	Formula    string `json:"formula"`
	Family     string `json:"family"`
	FixedPrior string `json:"fixed_prior"`
	Source     string `json:"source"`
	// Files holds data.csv and the files that the formula names.
	Files fs.FS

	Probabilities []float64   `json:"probabilities"`
	Parameters    []Parameter `json:"parameters"`
	LogEvidence   *float64    `json:"log_evidence"`
}

// Parameter is an exact marginal, as quantiles at the case's Probabilities.
type Parameter struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"` // hyper, fixed or latent
	Mean      float64   `json:"mean"`
	StdDev    float64   `json:"sd"`
	ESS       float64   `json:"ess"` // zero where the marginal comes from quadrature
	Quantiles []float64 `json:"quantiles"`
}

// Names lists the cases.
func Names() []string {
	entries, _ := files.ReadDir("cases") // embedded, so it is there
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Load returns the case of that name, and panics if there is none.
func Load(name string) *Case {
	c := &Case{Name: name, Files: must(fs.Sub(files, "cases/"+name))}
	for _, file := range []string{"case.json", "reference.json"} {
		if err := json.Unmarshal(must(fs.ReadFile(c.Files, file)), c); err != nil {
			panic(err)
		}
	}
	return c
}

// Parameter returns the exact marginal of that name, and panics if there is none.
func (c *Case) Parameter(name string) Parameter {
	for _, p := range c.Parameters {
		if p.Name == name {
			return p
		}
	}
	panic(fmt.Sprintf("case %s has no parameter %s", c.Name, name))
}

// Distance returns the Kolmogorov-Smirnov distance of a distribution function from the named exact marginal.
func (c *Case) Distance(name string, cdf func(float64) float64) (distance float64) {
	for i, x := range c.Parameter(name).Quantiles {
		distance = math.Max(distance, math.Abs(cdf(x)-c.Probabilities[i]))
	}
	return distance
}

// CDF interpolates the named exact marginal's distribution function.
func (c *Case) CDF(name string, x float64) float64 {
	quantiles := c.Parameter(name).Quantiles
	i := sort.SearchFloat64s(quantiles, x)
	if i == 0 || i == len(quantiles) {
		return float64(min(i, 1))
	}
	share := (x - quantiles[i-1]) / (quantiles[i] - quantiles[i-1])
	return c.Probabilities[i-1] + share*(c.Probabilities[i]-c.Probabilities[i-1])
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
