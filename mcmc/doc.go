// Package mcmc runs Markov chains on any density, and holds their draws.
//
// A [Target] is the density. A [Method] makes a [Kernel], which moves one chain. [Sample] runs several
// chains in parallel and returns a [Result], which prints as a table, says in plain words what speaks
// against it ([Result.Diagnose]), and exports to Stan's format.
//
// Which method to take:
//   - with a gradient, that of package nuts, after [CheckGradient]; [HMC] is its forerunner, whose
//     length must be chosen by hand;
//   - without one, [Metropolis] on a [Density];
//   - for separated modes, [Tempering] around any of these;
//   - with discrete parameters, a sweep of your own around a [Block], given to [Run].
//
// Parameters with bounds go through [Bounded].
package mcmc
