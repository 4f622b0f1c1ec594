// Package store saves a fit, and loads it again to predict with its full uncertainty.
//
//	fit, err := store.New(ctx, posterior, design.Coding) // the coding is nil for a model built by hand
//	err = fit.Save("sales.lgm")
//
//	fit, err = store.Load(ctx, "sales.lgm", store.Options{})
//	prediction, err := fit.PredictTable(ctx, newRows, lgm.PredictOptions{})
//
// A file has a version and a checksum, and is replaced in one step. Its size follows the latent field and not the number
// of rows. It holds the levels, graphs and meshes of its terms, so loading reads no other file. A file that is cut short,
// damaged or from a newer version is refused.
package store
