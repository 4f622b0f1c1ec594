package pages

import "syscall"

// adviseHuge may be refused, which only leaves the pages small.
func adviseHuge(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
