package gmrf

import (
	"context"
	"reflect"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/cholesky"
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
	return d.checkBytes(entries*bytesPerEntry, mend)
}

func (d Data) checkBytes(need float64, mend string) error {
	if d.MemoryLimit > 0 && need > float64(d.MemoryLimit) {
		return fault.OverMemory(need, d.MemoryLimit, mend)
	}
	return nil
}

// checkFactor refuses a factor that a field needs for itself, before it is allocated.
func (d Data) checkFactor(symbolic *cholesky.Symbolic) error {
	return d.checkBytes(float64(symbolic.Bytes()), "use a smaller or sparser graph or matrix")
}

// checkScaling is checkFactor for the Laplacian that scales a field on a graph. It costs an analysis, so it is
// skipped where analyze is as strict.
func (d Data) checkScaling(ctx context.Context, field Field) error {
	var graph *areal.Graph
	switch f := reflect.Indirect(reflect.ValueOf(field)).Interface().(type) {
	case Besag:
		graph = f.Graph
	case BYM2:
		graph = f.Graph
	}
	if graph == nil || d.MemoryLimit <= 0 || d.MemoryLimit >= maxFactorBytes {
		return nil
	}
	matrix, err := laplacian(graph)
	if err != nil {
		return err
	}
	symbolic, err := analyze(ctx, unionPattern(matrix), d.Threads)
	if err != nil {
		return err
	}
	return d.checkFactor(symbolic)
}
