// Package cholesky factorises sparse symmetric positive definite matrices as PAPᵀ = LLᵀ, and from
// the factor gives solves, the log-determinant, draws from N(0, A⁻¹) and the entries of A⁻¹ on the
// pattern of A.
//
// The work has two steps. The analysis reads only the pattern, and chooses the permutation P:
//
//	symbolic, err := cholesky.Analyze(a)
//
// A factor then takes any number of matrices with that pattern, without allocating:
//
//	factor := symbolic.NewFactor()
//	err = factor.Factorize(a)
//	logDet := factor.LogDet()
//	factor.Solve(x)
//
// Analyze and Factorize take a *sparse.CSC that stores both triangles. AnalyzePattern and
// FactorizeValues take a lower triangle in plain slices, and a context.
//
// The analysis picks the method. Chains, arrows and tiny matrices are factorised column by column,
// and all others by the multifrontal method on vector kernels and several threads. On one build
// and processor type, results have the same bits on any number of threads.
package cholesky
