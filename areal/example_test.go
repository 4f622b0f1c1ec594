package areal_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/latentgo/latent/areal"
)

func ExampleReadEdges() {
	graph, err := areal.ReadEdges(strings.NewReader("from,to\nEngland,Wales\nEngland,Scotland\nMan\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Len(), "areas in", len(graph.Components()), "parts; an island:", graph.Label(graph.Islands()[0]))
	// Output: 4 areas in 2 parts; an island: Man
}
