//go:build unix

// Package cputime reads the processor time of this process.
package cputime

import (
	"syscall"
	"time"
)

// Now returns the user and system time used so far.
func Now() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
