package report

import (
	"strings"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
)

// mostSlices is how many of a term's times, groups or replicates are drawn.
const mostSlices = 6

// slice is the values of one field within a term: all of them, or those at one time, in one group, or of one slope.
type slice struct {
	title  string
	field  gmrf.Description
	labels []string
	rows   []lgm.Row
}

// innermost returns the field whose values vary fastest, and the field of its groups if there is just one.
func innermost(field gmrf.Description) (inner, outer gmrf.Description) {
	for depth := 0; len(field.Parts) > 0; field = field.Parts[0] {
		if len(field.Parts) == 2 {
			if depth++; depth == 1 {
				outer = field.Parts[1]
			} else {
				outer = gmrf.Description{}
			}
		}
	}
	return field, outer
}

// slices cuts a term's values, which are labelled "name[inner,outer]", into at most mostSlices fields.
func (f Fit) slices(term lgm.TermInfo, rows []lgm.Row) []slice {
	inner, outer := innermost(term.Field)
	size := max(inner.N, len(inner.Labels), len(inner.Nodes))
	if inner.Axis != nil {
		size = inner.Axis.N
	}
	slopes := max(len(inner.Covariates), 1)
	if size == 0 || len(rows)%(size*slopes) != 0 {
		size, slopes = len(rows), 1
	}
	// Over time, a few groups' curves say more than a few times' intervals.
	transposed := outer.Axis != nil && inner.Axis == nil && slopes == 1 && !f.mappable(term.Name, inner)
	count, length := len(rows)/size, size
	if transposed {
		count, length, inner.Axis = size, count, outer.Axis
	}
	var parts []slice
	for _, place := range thin(orCounting(nil, count), mostSlices) {
		k, s := int(place)-1, slice{field: inner}
		for i := range length {
			value, member := k/slopes*size*slopes+i*slopes+k%slopes, i
			if transposed {
				value, member = i*size+k, k
			}
			label, rest := splitLabel(rows[value].Name[len(term.Name):], inner, member, len(rows) == size)
			if transposed {
				label, rest = rest, label
			}
			s.title, s.labels, s.rows = rest, append(s.labels, label), append(s.rows, rows[value])
		}
		parts = append(parts, s)
	}
	return parts
}

// splitLabel takes "[inner,rest]" apart, where the inner label may hold commas itself.
func splitLabel(text string, field gmrf.Description, i int, whole bool) (inner, rest string) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	if whole {
		return text, ""
	}
	if i < len(field.Labels) {
		return field.Labels[i], strings.TrimPrefix(text, field.Labels[i]+",")
	}
	inner, rest, _ = strings.Cut(text, ",")
	return inner, rest
}
