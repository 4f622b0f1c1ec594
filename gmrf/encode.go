package gmrf

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// asNumbers returns the Values, or the Labels as numbers if all are plain digits that a number would spell alike, or nil.
// Numbers are many times quicker to sort and look up.
func asNumbers(at Locations) []float64 {
	if len(at.Values) > 0 {
		return at.Values
	}
	var numbers []float64
	for _, label := range at.Labels {
		number, err := strconv.Atoi(label)
		if err != nil || label[0] < '1' && label != "0" || len(label) > 15 {
			return nil
		}
		if numbers == nil {
			numbers = make([]float64, 0, len(at.Labels))
		}
		numbers = append(numbers, float64(number))
	}
	return numbers
}

func fractional(x float64) bool { return x != math.Floor(x) }

// countWhole returns the distinct values in ascending order, and a table of the place among them of each value less the
// first. It returns nil unless the values are whole numbers that lie close together.
func countWhole(values []float64) (sorted []float64, place []int32) {
	low, high := slices.Min(values), slices.Max(values)
	if high-low > 8*float64(len(values)) || slices.ContainsFunc(values, fractional) {
		return nil, nil
	}
	place = make([]int32, int(high-low)+1)
	for _, value := range values {
		place[int(value-low)] = 1
	}
	sorted = make([]float64, 0, min(len(place), len(values)))
	for k, present := range place {
		if present == 1 {
			place[k] = int32(len(sorted))
			sorted = append(sorted, low+float64(k))
		}
	}
	return sorted, place
}

// distinct returns the distinct values in ascending order.
func distinct(values []float64) []float64 {
	if sorted, _ := countWhole(values); sorted != nil {
		return sorted
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// encodeNumbers returns the distinct values in ascending order, and the place of each value among them.
func encodeNumbers(values []float64) (sorted []float64, index []int) {
	sorted, place := countWhole(values)
	if index = make([]int, len(values)); place == nil {
		sorted = distinct(values)
	}
	for row, value := range values {
		if place != nil {
			index[row] = int(place[int(value-sorted[0])])
		} else {
			index[row], _ = slices.BinarySearch(sorted, value)
		}
	}
	return sorted, index
}

// encodeLabels is encodeNumbers for text. Labels are ordered by value if all are numbers.
func encodeLabels(labels []string) (sorted []string, index []int) {
	type level struct {
		label  string
		number float64
		code   int
	}
	var found []level
	codes := map[string]int{}
	index = make([]int, len(labels))
	for row, label := range labels {
		code, ok := codes[label]
		if !ok {
			code = len(found)
			codes[label] = code
			found = append(found, level{label: label, code: code})
		}
		index[row] = code
	}
	numeric := true
	for k := 0; numeric && k < len(found); k++ {
		number, err := strconv.ParseFloat(found[k].label, 64)
		found[k].number, numeric = number, err == nil
	}
	slices.SortFunc(found, func(a, b level) int {
		if numeric {
			if order := cmp.Compare(a.number, b.number); order != 0 {
				return order
			}
		}
		return strings.Compare(a.label, b.label)
	})
	sorted = make([]string, len(found))
	place := make([]int, len(found))
	for k, l := range found {
		sorted[k], place[l.code] = l.label, k
	}
	for row, code := range index {
		index[row] = place[code]
	}
	return sorted, index
}
