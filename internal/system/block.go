package system

import (
	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/prior"
)

// Block is one compiled term: its latent nodes, their prior, and how they enter the linear predictor.
// The columns of every matrix are the block's nodes. Rows have ascending, distinct columns. Nothing in a Block is ever changed.
type Block struct {
	Name string
	// Coefficients marks the block of fixed effects.
	Coefficients bool
	// Hypers and Derived have their full names, such as "f.rho".
	Hypers  []prior.Hyper
	Derived []gmrf.Derived

	Pattern      cholesky.Pattern
	NewPrecision func() gmrf.Precision
	// Mean is the prior mean, which meets the constraints; nil is zero.
	Mean []float64

	// Design has a row for each row of the data.
	Design *sparse.CSR
	// Multipliers scale rows of Design by hyperparameters of their own.
	Multipliers []Multiplier

	// Constraints has a few independent rows c, each of which demands c·(x - Mean) = 0; nil is none.
	Constraints *sparse.CSR
	// Pins, in a block with constraints, are nodes whose removal makes the precision positive definite: one for each null direction.
	Pins []int
	// Flat's rows span the directions that meet the constraints and have no prior precision; nil is none.
	Flat *sparse.CSR

	// Values has a row for each value that is reported; nil reports every node as it is.
	Values *sparse.CSR
	// Label returns the full name of a reported value, such as "region[12]" or "(Intercept)".
	Label func(value int) string
}

// Multiplier is an estimated scale with which some rows see a shared term.
type Multiplier struct {
	Hyper prior.Hyper // of the domain Real or Positive
	Rows  []int       // ascending; a row has at most one multiplier in a block
}
