package formula

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/table"
)

// readFile passes the file that an argument names to read. New rows need no files, so for them it does nothing.
func (c *call) readFile(arg *node, read func(file fs.File) error) {
	name := c.label(arg)
	if arg == nil || c.err != nil || !c.learning {
		return
	}
	if c.files == nil {
		c.failf(arg, "this formula may not read files: it was given no file system")
		return
	}
	file, err := c.files.Open(path.Clean(name))
	if err != nil {
		c.failf(arg, "%w", err)
		return
	}
	defer file.Close()
	if err := read(file); err != nil {
		c.fail(arg, fmt.Errorf("%s: %w", name, err))
	}
}

// graph reads graph=: GeoJSON or an edge list by the file's extension, and otherwise R-INLA's format.
func (c *call) graph() (graph *areal.Graph, shapes *areal.Map) {
	arg, id, contiguity := c.required("graph", `"areas.geojson"`), c.named("id"), c.named("contiguity")
	extension := strings.ToLower(path.Ext(c.label(arg)))
	isMap := extension == ".geojson" || extension == ".json"
	for _, option := range []*node{id, contiguity} {
		if option != nil && !isMap {
			c.failf(option.Key, "%s= goes with a GeoJSON file", option.Key.Text)
		}
	}
	rule := areal.Contiguity{Rook: c.choice(contiguity, "queen", "rook") == 1}
	c.readFile(arg, func(file fs.File) (err error) {
		switch {
		case isMap:
			if shapes, err = areal.ReadGeoJSON(file, c.label(id)); err == nil {
				c.readings = append(c.readings, Reading{arg.Text, fmt.Sprintf("%d areas; %v", shapes.Len(), rule)})
				graph, err = shapes.Graph(c.ctx, rule)
			}
		case extension == ".csv" || extension == ".tsv" || extension == ".edges":
			graph, err = areal.ReadEdges(file)
		default:
			graph, err = areal.ReadINLA(file)
		}
		return err
	})
	return graph, shapes
}

// readColumns reads the named columns of a CSV file of numbers. Columns of other names are taken in order,
// if there are just as many.
func (c *call) readColumns(arg *node, names ...string) (columns [][]float64) {
	c.readFile(arg, func(file fs.File) error {
		data, err := table.ReadCSV(file, table.Options{})
		if err != nil {
			return err
		}
		if own := data.Names(); len(own) == len(names) && !data.Has(names[0]) && !looksNumeric(own[0]) {
			names = own
		}
		for _, name := range names {
			column, err := data.Column(name)
			if err != nil {
				return err
			}
			numbers, err := column.Numbers()
			if err != nil {
				return err
			}
			columns = append(columns, numbers)
		}
		return nil
	})
	if c.err != nil {
		return nil
	}
	return columns
}

func looksNumeric(name string) bool { return strings.Trim(name, "+-.0123456789eE") == "" }

func (c *call) readPoints(arg *node, x, y string) []mesh.Point {
	columns := c.readColumns(arg, x, y)
	if columns == nil {
		return nil
	}
	points, err := mesh.Points(columns[0], columns[1])
	c.fail(arg, err)
	return points
}

// givenMesh reads nodes= and triangles=, and is nil without them.
func (c *call) givenMesh() *mesh.Mesh {
	if c.named("nodes") == nil && c.named("triangles") == nil {
		return nil
	}
	nodes := c.readPoints(c.required("nodes", `"nodes.csv"`), "x", "y")
	arg := c.required("triangles", `"triangles.csv"`)
	corners := c.readColumns(arg, "a", "b", "c")
	if corners == nil {
		return nil
	}
	triangles := make([][3]int, len(corners[0]))
	for k, column := range corners {
		for i, number := range column {
			if isFraction(number) || number < 1 || number > math.MaxInt32 {
				c.fail(arg, fault.Input("row %d has the node %v: nodes are numbered from 1", i+1, number))
				return nil
			}
			triangles[i][k] = int(number) - 1
		}
	}
	m, err := mesh.New(nodes, triangles)
	c.fail(arg, err)
	return m
}

// meshOptions reads the arguments that shape the default mesh for points in the columns x and y.
func (c *call) meshOptions(x, y *node) mesh.Options {
	options := mesh.Options{
		MaxEdge: c.positive(c.named("max_edge")),
		Cutoff:  c.positive(c.named("cutoff")),
		Cover:   c.readPoints(c.named("cover"), x.Text, y.Text),
	}
	if extension := c.named("extension"); extension != nil {
		options.Extension = c.number(extension)
		options.NoExtension = options.Extension == 0
	}
	c.readFile(c.named("boundary"), func(file fs.File) error {
		shapes, err := areal.ReadGeoJSON(file, "")
		if err == nil {
			options.Boundary = shapes.Region()
		}
		return err
	})
	return options
}
