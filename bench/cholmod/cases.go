package main

import (
	"math/rand/v2"

	"github.com/latentgo/latent/internal/testmatrix"
)

type shape struct {
	name  string
	graph func() *testmatrix.Graph
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func lattice(side, reach int) *testmatrix.Graph { return testmatrix.Lattice(side, side, 1, reach) }

func mesh(n int) *testmatrix.Graph { return testmatrix.Triangulation(n, seeded()) }

// shapes lists the comparison's matrices, and after them more of those that fits produce.
var shapes = []shape{
	{"lattice-1e4", func() *testmatrix.Graph { return lattice(100, 2) }},
	{"lattice-1e5", func() *testmatrix.Graph { return lattice(316, 2) }},
	{"lattice-1e6", func() *testmatrix.Graph { return lattice(1000, 2) }},
	{"triangulation", func() *testmatrix.Graph { return mesh(50_000) }},
	{"triangulation-matern", func() *testmatrix.Graph { return mesh(30_000).Squared() }},
	{"box-40", func() *testmatrix.Graph { return testmatrix.Lattice(40, 40, 40, 1) }},
	{"crossed", func() *testmatrix.Graph { return testmatrix.Crossed(5000, 200, 20, seeded()).WithDenseRows(4) }},
	{"ar1", func() *testmatrix.Graph { return testmatrix.Band(100_000, 1).WithDenseRows(4) }},

	{"fit-chain-80", func() *testmatrix.Graph { return testmatrix.Band(40, 1).WithLeaves() }},
	{"fit-arrow-300", func() *testmatrix.Graph { return testmatrix.New(300).WithDenseRows(4) }},
	{"fit-arrow-1500", func() *testmatrix.Graph { return testmatrix.Band(1500, 2).WithDenseRows(10) }},
	{"fit-bym-1100", func() *testmatrix.Graph { return mesh(550).WithLeaves().WithDenseRows(2) }},
	{"fit-matern-500", func() *testmatrix.Graph { return mesh(500).Squared().WithDenseRows(1) }},
	{"fit-matern-1500", func() *testmatrix.Graph { return mesh(1500).Squared().WithDenseRows(1) }},
	{"fit-chain-2e6", func() *testmatrix.Graph { return testmatrix.Band(1_000_000, 1).WithLeaves().WithDenseRows(1) }},
	{"fit-crossed-5e4", func() *testmatrix.Graph { return testmatrix.Crossed(50_000, 200, 20, seeded()).WithDenseRows(4) }},
	{"fit-bym-2e4", func() *testmatrix.Graph { return lattice(100, 1).WithLeaves().WithDenseRows(1) }},
	{"fit-bym-2e5", func() *testmatrix.Graph { return lattice(316, 1).WithLeaves().WithDenseRows(1) }},
	{"fit-matern-25600", func() *testmatrix.Graph { return lattice(160, 2).WithDenseRows(1) }},
	{"fit-space-time", func() *testmatrix.Graph { return mesh(1000).Squared().InTime(20).WithDenseRows(1) }},
	{"fit-dense-50", func() *testmatrix.Graph { return testmatrix.Band(50, 50) }},
	{"fit-dense-4000", func() *testmatrix.Graph { return testmatrix.Band(4000, 4000) }},
}
