// Package lgm fits latent Gaussian models: mixed models, time series, disease maps and spatial fields.
//
// A [Model] has a likelihood from package likelihood, covariates, and terms whose fields come from package gmrf.
// Priors come from package prior, and every one has a default that scales with the data. Package formula builds
// the same Model from a formula and a table.
//
// [Fit] returns a [Posterior], which prints as a table and gives the marginal of any parameter by its name:
//
//	(Intercept), dose      coefficients
//	clinic.sd, f.rho       hyperparameters, as TERM.NAME; those of the likelihood are obs.NAME
//	clinic[north], f[12]   latent values, as TERM[LABEL]
//
// The default engine, [Auto], estimates its own error and escalates until that is small. [Exact] samples with no
// approximation. [INLA], [NUTS] and [Mode] rest on Laplace's approximation, and do not check it.
//
// [Posterior.Predict] puts new rows to a fit. Package store saves it, check scores and tests it, and report draws it.
package lgm
