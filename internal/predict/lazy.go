package predict

import (
	"context"
	"sync"
	"sync/atomic"
)

// Lazy is a value that is computed on first use. Unlike with sync.OnceValues, a failure is not kept, since it may be
// one caller's cancellation, and a caller who waits for another can be cancelled too.
type Lazy[T any] struct {
	value atomic.Pointer[T]
	once  sync.Once
	turn  chan struct{}
}

// Get returns the value, and computes it if nobody has.
func (l *Lazy[T]) Get(ctx context.Context, compute func() (T, error)) (zero T, _ error) {
	if value := l.value.Load(); value != nil {
		return *value, nil
	}
	l.once.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	if value := l.value.Load(); value != nil {
		return *value, nil
	}
	value, err := compute()
	if err != nil {
		return zero, err
	}
	l.value.Store(&value)
	return value, nil
}
