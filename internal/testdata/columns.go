package testdata

import (
	"bytes"
	"encoding/csv"
	"io/fs"
	"math"
	"slices"
	"strconv"
)

// Labels returns a column of the case's data as it is spelled.
func (c *Case) Labels(column string) []string {
	records := must(csv.NewReader(bytes.NewReader(must(fs.ReadFile(c.Files, "data.csv")))).ReadAll())
	at := slices.Index(records[0], column)
	labels := make([]string, len(records)-1)
	for i, record := range records[1:] {
		labels[i] = record[at]
	}
	return labels
}

// Numbers returns a column of the case's data, with NaN where a value is missing.
func (c *Case) Numbers(column string) []float64 {
	labels := c.Labels(column)
	numbers := make([]float64, len(labels))
	for i, label := range labels {
		numbers[i] = math.NaN()
		if label != "NA" {
			numbers[i] = must(strconv.ParseFloat(label, 64))
		}
	}
	return numbers
}
