//go:build !amd64 || purego

package kernel

import "testing"

func onEachSet(t *testing.T, test func(t *testing.T)) { t.Run(Instructions(), test) }
