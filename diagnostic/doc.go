// Package diagnostic says how far a set of draws can be trusted.
//
// Its functions take the draws of one quantity as chains[chain][draw], and never change them. [Mix]
// gives the three figures to read first: R-hat, which should be below 1.01, and the bulk and tail
// effective sample sizes, which should be above 100 for each chain. An [Analyzer] gives the same for
// many quantities without repeating the work that they share.
//
// The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
// "Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of MCMC",
// Bayesian Analysis 16(2), and the numbers are those of R's package posterior.
//
// A figure that does not exist is NaN: when the chains differ in length or have fewer than six draws,
// when a draw is not finite, or when all draws are equal.
package diagnostic
