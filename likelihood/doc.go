// Package likelihood holds the observation models, or families: how a response depends on its linear predictor η.
//
// A family is a struct of columns and priors, such as Poisson{Y: counts} or Gaussian{Y: y, SD: prior.HalfNormal(2)}.
// NaN marks a missing response, which adds nothing to the fit and is predicted. A prior that is left nil gets a
// weakly informative default, scaled to the responses where it has units. Offsets belong to the model.
//
// [Weighted] multiplies the rows' log densities, [ZeroInflated] and [Hurdle] add zeros to counts, and [Stack]
// joins families into one joint model. [Custom] makes a family from a log density alone. For full speed, implement
// [Family] and [Evaluator] instead.
package likelihood
