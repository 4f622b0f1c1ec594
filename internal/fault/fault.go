// Package fault defines the kinds of error that every package of the library reports.
// Package lgm exports them to users.
package fault

import (
	"errors"
	"fmt"
	"math"
)

// The kinds of error, for errors.Is. A cancelled call returns its context's error.
var (
	ErrInput       = errors.New("bad input")
	ErrLimit       = errors.New("over a limit")
	ErrConvergence = errors.New("no convergence")
)

// kinded gives an error a kind without adding to its text.
type kinded struct{ cause, kind error }

func (e kinded) Error() string   { return e.cause.Error() }
func (e kinded) Unwrap() []error { return []error{e.cause, e.kind} }

// Input formats an error of the kind ErrInput.
func Input(format string, args ...any) error {
	return kinded{fmt.Errorf(format, args...), ErrInput}
}

// Convergence formats an error of the kind ErrConvergence.
func Convergence(format string, args ...any) error {
	return kinded{fmt.Errorf(format, args...), ErrConvergence}
}

// LimitError is a refusal of work that is past a stated limit. It is of the kind ErrLimit.
type LimitError struct {
	What        string // the quantity and its unit, such as "bytes of memory"
	Need, Limit float64
	Mend        string // what the user can do about it; may be empty
}

func (e *LimitError) Error() string {
	text := fmt.Sprintf("%.4g %s are needed, and the limit is %.4g", e.Need, e.What, e.Limit)
	if e.Mend != "" {
		text += ": " + e.Mend
	}
	return text
}

// Unwrap returns ErrLimit.
func (e *LimitError) Unwrap() error { return ErrLimit }

// CheckMemory refuses a need of bytes that is past a fit's memory limit, unless that is zero. Mend says how to need fewer.
func CheckMemory(need float64, limit int64, mend string) error {
	if !(limit > 0 && need > float64(limit)) {
		return nil
	}
	const mebibyte = 1 << 20
	return &LimitError{What: "MiB of memory", Need: math.Ceil(need / mebibyte), Limit: float64(limit) / mebibyte, Mend: mend + ", or raise the memory limit"}
}
