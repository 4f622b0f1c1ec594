// Package pages allocates long vectors.
package pages

import "unsafe"

// least is the size in bytes from which a vector covers a whole huge page wherever it starts.
const least = 4 << 20

// Make is like the built-in make, and asks the system to back a long vector with huge pages. A large fit otherwise
// spends up to a third of its time on page faults. The elements should all come into use.
func Make[T any](n int) []T {
	vector := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(vector[0]); size >= least {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&vector[0])), size))
	}
	return vector
}
