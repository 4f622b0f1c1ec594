// Package laplace integrates the latent field out of a latent Gaussian model, for given hyperparameters θ.
//
// With η = Ax + offset, ℓ the log-likelihood, W = -ℓ″(η) and H = Q(θ) + AᵀWA at the conditional mode x*,
// Laplace's approximation is
//
//	log p(y|θ) ≈ ℓ(η*) - ½ x*ᵀQx* + ½ log|Q| - ½ log|H|.
//
// Evaluator.Laplace returns it, with the log prior of θ added, and its exact gradient, which costs one selected
// inversion of H however many hyperparameters there are. Three refinements remove its bias:
//
//   - Evaluator.Propagate replaces the expansion at the mode by expectation propagation;
//   - Pairs adds the leading term that expectation propagation leaves out;
//   - Groups integrates by quadrature, where the latent values are independent given the coefficients.
package laplace
