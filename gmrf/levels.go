package gmrf

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// levels names a field's values, and finds them by name.
type levels struct {
	n        int
	label    func(i int) string
	find     func(label string) (int, bool)
	numbered bool // the labels are the indices
}

func numberedLevels(n int) levels {
	return levels{n: n, label: strconv.Itoa, numbered: true, find: func(label string) (int, bool) {
		i, err := strconv.Atoi(label)
		return i, err == nil && 0 <= i && i < n && strconv.Itoa(i) == label
	}}
}

// namedLevels builds its table of labels only when one is looked up, which a fit never does.
func namedLevels(n int, label func(int) string) levels {
	table := sync.OnceValue(func() map[string]int {
		table := make(map[string]int, n)
		for i := range n {
			table[label(i)] = i
		}
		return table
	})
	return levels{n: n, label: label, find: func(label string) (int, bool) {
		i, ok := table()[label]
		return i, ok
	}}
}

func listedLevels(labels []string) levels {
	return namedLevels(len(labels), func(i int) string { return labels[i] })
}

// newLevels takes the levels from the labels if there are any, and otherwise from the locations or n.
// It returns the locations' design too where finding the levels gives that.
func newLevels(n int, labels []string, at Locations) (levels, *sparse.CSR, error) {
	switch {
	case len(labels) > 0:
		if n != 0 && n != len(labels) {
			return levels{}, nil, fault.Input("it has %d labels for %d values", len(labels), n)
		}
		if label, ok := firstRepeat(labels); ok {
			return levels{}, nil, fault.Input("the level %q is listed twice", label)
		}
		return listedLevels(slices.Clone(labels)), nil, nil
	case at.Len() == len(at.Index):
		n, err := at.sizeOfIndex(n)
		return numberedLevels(n), nil, err
	case n != 0:
		return levels{}, nil, fault.Input("N goes with an Index: %s settle the size themselves", at.kind())
	case len(at.Points) > 0:
		return levels{}, nil, fault.Input("this field takes labels, not points")
	}
	if numbers := asNumbers(at); numbers != nil {
		sorted, index := encodeNumbers(numbers)
		return namedLevels(len(sorted), func(i int) string { return spellNumber(sorted[i]) }), csr.Select(index, len(sorted)), nil
	}
	if labels = at.Labels; len(labels) == 0 {
		labels = make([]string, at.Len())
		for row := range labels {
			labels[row] = at.spell(row)
		}
	}
	sorted, index := encodeLabels(labels)
	return listedLevels(sorted), csr.Select(index, len(sorted)), nil
}

func firstRepeat(labels []string) (string, bool) {
	// Labels that ascend by length and then by text, as counted numbers do, need no table.
	ascending := true
	for i := 1; ascending && i < len(labels); i++ {
		ascending = len(labels[i-1]) < len(labels[i]) || len(labels[i-1]) == len(labels[i]) && labels[i-1] < labels[i]
	}
	if ascending {
		return "", false
	}
	seen := make(map[string]struct{}, len(labels))
	for i, label := range labels {
		if seen[label] = struct{}{}; len(seen) <= i {
			return label, true
		}
	}
	return "", false
}

// lookup returns the level of a row.
func (l levels) lookup(at Locations, row int) (int, bool) {
	if len(at.Index) > 0 {
		return at.Index[row], 0 <= at.Index[row] && at.Index[row] < l.n
	}
	return l.find(at.spell(row))
}

func (l levels) locate(_ context.Context, at Locations) (*sparse.CSR, error) {
	return l.locateOr(at, "%q in row %d is not among the field's %d levels")
}

// locateOr formats the complaint with the unknown label, its row and the number of levels.
func (l levels) locateOr(at Locations, complaint string) (*sparse.CSR, error) {
	if len(at.Index) > 0 {
		return at.selectIndex(l.n)
	}
	index := make([]int, at.Len())
	for row := range index {
		var ok bool
		if index[row], ok = l.lookup(at, row); !ok {
			return nil, fault.Input(complaint, at.spell(row), row+1, l.n)
		}
	}
	return csr.Select(index, l.n), nil
}

// list returns all labels, or nil if they are the indices.
func (l levels) list() []string {
	if l.numbered {
		return nil
	}
	labels := make([]string, l.n)
	for i := range labels {
		labels[i] = l.label(i)
	}
	return labels
}
