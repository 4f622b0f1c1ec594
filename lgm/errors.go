package lgm

import "github.com/latentgo/latent/internal/fault"

// The kinds of error, for errors.Is. They hold for every package of the library. A cancelled call returns its
// context's error.
var (
	// ErrInput is a model, a datum or an option that cannot be used.
	ErrInput = fault.ErrInput
	// ErrLimit is work past a stated limit. The error is a *LimitError.
	ErrLimit = fault.ErrLimit
	// ErrConvergence is a search that found no mode.
	ErrConvergence = fault.ErrConvergence
)

// LimitError says what was needed and what the limit is. Its fields are
//
//	What        string  // the quantity and its unit, such as "MiB of memory"
//	Need, Limit float64
//	Mend        string  // what can be done about it; may be empty
type LimitError = fault.LimitError

// PanicError is a panic in a field, family or callback of the caller's own. Its fields are
//
//	Value any    // what was passed to panic
//	Stack string // the trace of the goroutine that panicked
type PanicError = fault.PanicError
