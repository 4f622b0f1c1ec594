package areal

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/latentgo/latent/internal/fault"
)

func wantInputError(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an input error with %q", err, text)
	}
}

func TestFilesGiveTheSameGraph(t *testing.T) {
	for _, c := range []struct {
		read func(io.Reader) (*Graph, error)
		text string
	}{
		{ReadINLA, "6\n1 1 2\n2 2 3 1\n3 1 2\n4 1 5\n5 1 4\n6 0\n"},
		{ReadINLA, "\ufeff6 # areas\r\n6 0\r\n\r\n1 1 2e+00 2 2 1\t3\r\n3 2 2 3\r\n4 1 5\r\n5 1 4"},
		{ReadEdges, "1 2\n2  3 \n4 5\n6\n"},
		{ReadEdges, "\ufeff\"a\",\"b\"\r\n1, 2\r\n2,1\r\n2,3\r\n4,5\r\n6,\r\n,\r\n"},
		{ReadEdges, "# borders, by land\nfrom\tto\n1\t2\n2\t3\n4\t5\n6\t6"},
	} {
		g, err := c.read(strings.NewReader(c.text))
		if err != nil {
			t.Fatalf("%q: %v", c.text, err)
		}
		got := fmt.Sprint(g.Labels(), g.Lists(), g.Components(), g.Islands())
		if want := "[1 2 3 4 5 6] [[1] [0 2] [1] [4] [3] []] [[0 1 2] [3 4] [5]] [5]"; got != want {
			t.Errorf("%q: got %s, want %s", c.text, got, want)
		}
	}
}

func TestLabelsKeepTheirSpelling(t *testing.T) {
	for text, want := range map[string][]string{
		"from;to\n01001;NA\n":              {"01001", "NA"},
		"Area1,Area2\nNew York,\"A, B\"\n": {"New York", "A, B"},
		"a1,a2\nb1,b2\n":                   {"a1", "a2", "b1", "b2"},
	} {
		g, err := ReadEdges(strings.NewReader(text))
		if err != nil || !reflect.DeepEqual(g.Labels(), want) {
			t.Fatalf("%q: got %v, %v", text, g, err)
		}
		if i, found := g.Index(want[1]); i != 1 || !found {
			t.Errorf("%q has index %d", want[1], i)
		}
	}
}

func TestBadGraphsNameTheAreas(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "empty",
		"2\n1 1 2\n2 0":       `area "1" lists "2" as a neighbour, but "2" does not list "1"`,
		"2\n1 1 3\n2 0":       "area 1 has neighbour 3",
		"2\n1 0\n1 0":         "area 1 twice",
		"2\n1 0\n3 0":         "describes area 3",
		"3\n1 0\n2 0":         "announces 3 areas and describes 2",
		"2\n1 1 2\n2 2 1":     "entry of area 2",
		"2\n1 1 2\n2 1 Paris": `line 3 of the graph file has "Paris"`,
	} {
		_, err := ReadINLA(strings.NewReader(text))
		wantInputError(t, err, want)
	}
	_, err := ReadEdges(strings.NewReader("a,b\nb,c,0.5"))
	wantInputError(t, err, "line 2")
	_, err = NewGraph([][]int{nil, nil}, []string{"a", "a"})
	wantInputError(t, err, `both labelled "a"`)
	if _, err := ReadINLA(strings.NewReader("2000000000")); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v, want a limit error", err)
	}
}
