package gmrf

import (
	"github.com/latentgo/latent/internal/fault"
)

// Limits on one field, products included. They are checked before its memory is allocated.
const (
	MaxNodes   = 10_000_000
	MaxEntries = 100_000_000 // in the lower triangle of the precision
)

func checkNodes(nodes float64, mend string) error {
	if !(nodes <= MaxNodes) {
		return &fault.LimitError{What: "latent nodes", Need: nodes, Limit: MaxNodes, Mend: mend}
	}
	return nil
}

func checkEntries(entries float64, mend string) error {
	if entries > MaxEntries {
		return &fault.LimitError{What: "entries of the precision matrix", Need: entries, Limit: MaxEntries, Mend: mend}
	}
	return nil
}

// The least memory that a fit needs for an entry of a precision, and for a node of a mesh.
const bytesPerEntry, bytesPerMeshNode = 64, 2048

// checkMemory is for fields that can be far larger than their data.
func (d Data) checkMemory(entries float64, mend string) error {
	return fault.CheckMemory(entries*bytesPerEntry, d.MemoryLimit, mend)
}
