// Package nuts is the No-U-Turn sampler, for any differentiable density.
//
// Give [Sample] a function that returns the log density and fills in its gradient. Warm-up finds the
// step size and the metric, and each transition finds its own length, so there is nothing to tune.
// Package mcmc has the types that go in and come out, a check for hand-written gradients, a map for
// bounded parameters, and mcmc.Block, which makes NUTS one block of a Gibbs sweep.
//
// The sampler is that of Hoffman and Gelman (2014), "The No-U-Turn Sampler", JMLR 15, with the
// multinomial selection and the generalised criterion of Betancourt (2017), "A Conceptual Introduction
// to Hamiltonian Monte Carlo", arXiv:1701.02434.
package nuts
