package mesh_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/mesh"
)

// A field with a lake in it, meshed up to its edges.
func ExampleBuild() {
	field := mesh.Box{Max: mesh.Point{X: 10, Y: 6}}.Polygon()
	field.Holes = [][]mesh.Point{{{X: 4, Y: 2}, {X: 6, Y: 2}, {X: 5, Y: 4}}}
	m, err := mesh.Build(context.Background(), nil, mesh.Options{Boundary: mesh.Region{field}, MaxEdge: 1, NoExtension: true})
	if err != nil {
		log.Fatal(err)
	}
	_, onLand := m.Locate(mesh.Point{X: 1, Y: 1})
	_, inLake := m.Locate(mesh.Point{X: 5, Y: 3})
	fmt.Printf("area %.1f, land %v, lake %v\n", floats.Sum(m.Mass()), onLand, inLake)
	// Output: area 58.0, land true, lake false
}
