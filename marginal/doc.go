// Package marginal holds the distributions of single quantities that a fit returns, behind one interface.
//
// A [Spline] interpolates a log density, an [Empirical] summarises draws, a [Mixture] averages skew-normals, a [Blend]
// averages any others, and a [PointMass] is a known value. [Transform] carries any of them through a monotone map.
// A [Summarizer] gives the means, deviations and quantiles of very many mixtures without building them.
package marginal
