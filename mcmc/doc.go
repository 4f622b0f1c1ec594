// Package mcmc runs Markov chains on any density, and holds their draws.
//
// A [Target] is the density. A [Method] makes a [Kernel], which moves one chain. [Sample] runs several
// chains in parallel and returns a [Result]. For a density with a gradient, the method to take is that
// of package nuts.
package mcmc
