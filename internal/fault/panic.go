package fault

import (
	"fmt"
	"runtime/debug"
)

// PanicError is a panic that was caught in a user's own field, family, target or callback.
type PanicError struct {
	Value any // what was passed to panic
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Recover, when deferred, turns a panic into a *PanicError in *err.
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case *PanicError: // passed on from another goroutine
		*err = value
	default:
		*err = &PanicError{Value: value, Stack: string(debug.Stack())}
	}
}
