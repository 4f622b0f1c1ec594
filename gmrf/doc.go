// Package gmrf holds Gaussian Markov random fields: the priors of a model's latent terms.
//
// A field is a plain struct whose zero value works, such as AR1{} or Besag{Graph: g}. It takes its nodes from
// the locations of the data, and its default priors from their scale. Hand it to an lgm.Term:
//
//	groups      IID, Slopes
//	time        AR1, AR, OU, RW1, RW2, Seasonal
//	areas       Besag, BYM2, Leroux
//	space       Matern
//	any matrix  Generic
//
// Product and Constrained build fields from other fields.
//
// A field also works alone. Compile gives its Structure, and Structure.At its Distribution at some
// hyperparameters, with a precision matrix, a density and random draws.
//
// Any type that implements Field can be used beside the ones here. Most fields are a weighted sum of fixed
// matrices, for which Sum does the sparse work.
//
// [Description] and [Placement], with the types that they hold, are how a fit saves a field and predicts from it.
// Neither using a field nor writing one needs them.
package gmrf
