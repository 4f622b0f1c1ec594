// Package cholesky factorises sparse symmetric positive definite matrices.
package cholesky
