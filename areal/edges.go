package areal

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// FromEdges returns the graph in which each pair of labels are neighbours. A pair may be given in one direction or
// in both. The areas are those in labels, which may be nil and is the place to name islands, and then the others in
// the order in which they first appear.
func FromEdges(edges [][2]string, labels []string) (*Graph, error) {
	if err := checkSize(len(labels), len(edges)); err != nil {
		return nil, err
	}
	labels = slices.Clone(labels)
	index := make(map[string]int, len(labels))
	for i, label := range labels {
		index[label] = i
	}
	lists := make([][]int, len(labels))
	for _, edge := range edges {
		for _, label := range edge {
			if _, known := index[label]; !known {
				index[label] = len(labels)
				labels, lists = append(labels, label), append(lists, nil)
			}
		}
		if err := checkSize(len(labels), 0); err != nil {
			return nil, err
		}
		a, b := index[edge[0]], index[edge[1]]
		lists[a], lists[b] = append(lists[a], b), append(lists[b], a)
	}
	return NewGraph(lists, labels)
}

// ReadEdges reads a list of neighbours with two labels on each line, or one for an island. They are separated by
// tabs, semicolons or commas, or by spaces if the file has none of those, and may be quoted as in CSV. A line that
// starts with # is a comment.
//
// The first line is a header if its labels occur nowhere else, and either the second line holds numbers and it does
// not, or it is a usual one such as "from,to", "source,target" or "area1,area2".
func ReadEdges(r io.Reader) (*Graph, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = separator(text), '#', -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	var edges [][2]string
	for {
		fields, err := reader.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, fault.Input("areal: edge list: %w", err)
		}
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
		if len(fields) > 2 {
			line, _ := reader.FieldPos(0)
			return nil, fault.Input("areal: line %d of the edge list has %d fields: give two areas, without row names or weights", line, len(fields))
		}
		if len(fields) > 0 {
			edges = append(edges, [2]string{fields[0], fields[len(fields)-1]})
		}
		if err := checkSize(0, len(edges)); err != nil {
			return nil, err
		}
	}
	if hasHeader(edges) {
		edges = edges[1:]
	}
	return FromEdges(edges, nil)
}

// separator returns the separator on the first line that has one outside quotes, or else a space.
func separator(text []byte) rune {
	for line := range bytes.Lines(text) {
		if line[0] == '#' {
			continue
		}
		var bare []byte
		quoted := false
		for _, c := range line {
			quoted = quoted != (c == '"')
			if !quoted {
				bare = append(bare, c)
			}
		}
		for _, candidate := range "\t;," {
			if bytes.ContainsRune(bare, candidate) {
				return candidate
			}
		}
	}
	return ' '
}

func hasHeader(edges [][2]string) bool {
	if len(edges) < 2 {
		return false
	}
	head := edges[0]
	for _, edge := range edges[1:] {
		if slices.Contains(head[:], edge[0]) || slices.Contains(head[:], edge[1]) {
			return false
		}
	}
	if isNumber(edges[1][0]) && !isNumber(head[0]) && !isNumber(head[1]) {
		return true
	}
	a, b := strings.ToLower(head[0]), strings.ToLower(head[1])
	return a == "from" && b == "to" || a == "source" && b == "target" || strings.HasPrefix(b, "neighbo") ||
		slices.Contains([]string{"area", "region", "node", "id", "v"}, strings.TrimRight(a, "_.1")) && b == strings.TrimSuffix(a, "1")+"2"
}

func isNumber(label string) bool {
	_, err := strconv.ParseUint(label, 10, 64)
	return err == nil
}
