package areal

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/latentgo/latent/internal/fault"
)

// ReadINLA reads a graph in R-INLA's format: the number of areas, then for each area its number, its count of
// neighbours and their numbers, all separated by white space. A # starts a comment. The areas are numbered from 1,
// or else from 0, and are labelled with their numbers.
func ReadINLA(r io.Reader) (*Graph, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	numbers, err := wholeNumbers(text)
	if err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		return nil, fault.Input("areal: the graph file is empty")
	}
	n := numbers[0]
	if err := checkSize(n, 0); err != nil {
		return nil, err
	}
	records, err := splitRecords(numbers[1:])
	if err != nil {
		return nil, err
	}
	if len(records) != n {
		return nil, fault.Input("areal: the graph file announces %d areas and describes %d: each needs its number, its count of neighbours and the neighbours", n, len(records))
	}
	first := 1
	if slices.ContainsFunc(records, func(record []int) bool { return record[0] == 0 }) {
		first = 0
	}
	lists := make([][]int, n)
	for _, record := range records {
		area, neighbors := record[0], record[2:]
		if area-first >= n {
			return nil, fault.Input("areal: the graph file describes area %d, and its areas run from %d to %d", area, first, first+n-1)
		}
		if lists[area-first] != nil {
			return nil, fault.Input("areal: the graph file describes area %d twice", area)
		}
		for k, neighbor := range neighbors {
			if neighbor < first || neighbor-first >= n {
				return nil, fault.Input("areal: area %d has neighbour %d, and the graph's areas run from %d to %d", area, neighbor, first, first+n-1)
			}
			neighbors[k] -= first
		}
		lists[area-first] = neighbors
	}
	return NewGraph(lists, numbered(first, n))
}

// splitRecords cuts the numbers into runs of an area, a count and that many neighbours.
func splitRecords(numbers []int) ([][]int, error) {
	var records [][]int
	for len(numbers) > 0 {
		if len(numbers) < 2 || numbers[1] > len(numbers)-2 {
			return nil, fault.Input("areal: the graph file ends within the entry of area %d: it is cut short, or a count of neighbours is wrong", numbers[0])
		}
		if err := checkSize(len(records)+1, 0); err != nil {
			return nil, err
		}
		end := 2 + numbers[1]
		records, numbers = append(records, numbers[:end]), numbers[end:]
	}
	return records, nil
}

func wholeNumbers(text []byte) ([]int, error) {
	var numbers []int
	lineNumber := 0
	for line := range bytes.Lines(text) {
		lineNumber++
		line, _, _ = bytes.Cut(line, []byte("#"))
		for word := range bytes.FieldsSeq(line) {
			// R writes 100000 as 1e+05.
			number, err := strconv.ParseFloat(string(word), 64)
			if err != nil || number != math.Trunc(number) || number < 0 || number > math.MaxInt32 {
				return nil, fault.Input("areal: line %d of the graph file has %.40q where R-INLA's format has a whole number", lineNumber, word)
			}
			if err := checkSize(0, len(numbers)/2-MaxAreas); err != nil {
				return nil, err
			}
			numbers = append(numbers, int(number))
		}
	}
	return numbers, nil
}
