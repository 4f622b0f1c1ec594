package areal

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/latentgo/latent/internal/fault"
)

// checkGraph fails unless the graph can be saved and made again, or was refused with an error of a known kind.
func checkGraph(t *testing.T, g *Graph, err error) {
	t.Helper()
	if err == nil && !reflect.DeepEqual(must(NewGraph(g.Lists(), g.Labels())), g) {
		t.Fatal("the graph differs from its copy")
	}
	if err != nil && !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrLimit) {
		t.Fatal(err)
	}
}

func FuzzGraphFiles(f *testing.F) {
	f.Add("3\n1 1 2\n2 1 1 # note\n3 0\n")
	f.Add("from,to\n\"a b\",c\nd\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(io.Reader) (*Graph, error){ReadINLA, ReadEdges} {
			g, err := read(strings.NewReader(text))
			checkGraph(t, g, err)
		}
	})
}

func FuzzGeoJSON(f *testing.F) {
	f.Add(districts, "GEOID")
	f.Add(`{"type":"Feature","id":3,"geometry":{"type":"Polygon","coordinates":[[[0,0],[1,0],[0,1]]]}}`, "")
	f.Fuzz(func(t *testing.T, text, id string) {
		m, err := ReadGeoJSON(strings.NewReader(text), id)
		if err != nil {
			checkGraph(t, nil, err)
			return
		}
		g, err := m.Graph(t.Context(), Contiguity{Rook: len(text)%2 == 0})
		checkGraph(t, g, err)
		var file bytes.Buffer
		if err := m.WriteGeoJSON(&file); err != nil {
			t.Fatal(err)
		}
		if again := must(ReadGeoJSON(&file, id)); !reflect.DeepEqual(again.labels, m.labels) {
			t.Fatalf("the labels %q came back as %q", m.labels, again.labels)
		}
	})
}
