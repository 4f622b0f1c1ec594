// Package formula builds an [lgm.Model] from text and a table:
//
//	design, err := formula.Build(ctx, formula.Spec{
//		Formula: "cases ~ smoking + offset(log(expected)) + bym2(county, graph='counties.geojson', id='GEOID')",
//		Family:  "poisson",
//		Files:   os.DirFS("maps"),
//	}, data)
//	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{})
//
// Covariates are written as in R, random effects as in lme4, and each latent field as a function of its columns.
// The file docs/formula.md lists the terms, families and priors.
//
// A formula does nothing but build a model, so whatever it says can be said in Go. It runs no code, reads files only
// through [Spec.Files], and is refused quickly past the limits of this package, so it may come from a stranger.
// What it learned from the data, such as the levels of factors, is kept in a [Coding] that codes new rows alike.
package formula
