package cholesky

import (
	"errors"
	"fmt"

	"github.com/latentgo/latent/internal/fault"
)

// The reasons for which a matrix is refused, for errors.Is.
var (
	ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")
	ErrNotSymmetric        = errors.New("the matrix is not symmetric")
	ErrNotFinite           = errors.New("the matrix is not finite")
	ErrPattern             = errors.New("wrong pattern")
	// ErrNotFactorized is returned by a Factor whose last factorisation failed, or that has had none.
	ErrNotFactorized = errors.New("no matrix has been factorised")
)

// refuse returns an input error with one of the reasons above.
func refuse(reason error, format string, args ...any) error {
	return fault.Input("cholesky: %w: %s", reason, fmt.Sprintf(format, args...))
}
