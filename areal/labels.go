package areal

import (
	"slices"
	"strconv"

	"github.com/latentgo/latent/internal/fault"
)

// labelled is the names of the areas of a graph or a map.
type labelled struct {
	labels []string
	index  map[string]int
}

func (l *labelled) setLabels(n int, labels []string) error {
	if labels == nil {
		labels = numbered(1, n)
	}
	if len(labels) != n {
		return fault.Input("areal: there are %d labels for %d areas", len(labels), n)
	}
	l.labels, l.index = slices.Clone(labels), make(map[string]int, n)
	for i, label := range labels {
		if earlier, taken := l.index[label]; taken {
			return fault.Input("areal: areas %d and %d are both labelled %q", earlier+1, i+1, label)
		}
		l.index[label] = i
	}
	return nil
}

func numbered(first, n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = strconv.Itoa(first + i)
	}
	return labels
}

// Len returns the number of areas.
func (l *labelled) Len() int { return len(l.labels) }

// Label returns the label of area i.
func (l *labelled) Label(i int) string { return l.labels[i] }

// Labels returns a copy of the labels of all areas.
func (l *labelled) Labels() []string { return slices.Clone(l.labels) }

// Index returns the index of the area with exactly this label, or false if there is none.
func (l *labelled) Index(label string) (int, bool) {
	i, found := l.index[label]
	return i, found
}
