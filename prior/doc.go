// Package prior holds prior distributions for hyperparameters and coefficients.
//
// A prior is stated on the parameter's natural scale, as in PCPrecision(1, 0.01) or Beta(2, 2), and is
// handed to a field or a family. The engines move on an unbounded scale instead: [Bind] supplies the map
// and its Jacobian. A prior that is wider than the parameter's range is truncated, so Normal(0, 1) on a
// standard deviation is a half-normal, and one that is narrower restricts the parameter.
//
// A prior given for a scale is on the standard deviation, unless it is [PCPrecision] or wrapped in [OnPrecision].
//
// Constructors never panic. Bad arguments are reported by [Check], by [Bind], and so by a fit.
//
// Any type that implements [Prior] can be used beside the ones here.
package prior
