package gmrf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// Matern is a stationary field on a mesh, with the precision τ²(κ⁴C + 2κ²G + GC⁻¹G), where C is the lumped mass and G the
// stiffness matrix (Lindgren, Rue and Lindström, 2011). It reports sd and range, at which the correlation is about 0.14.
// Its values are those at the mesh's nodes, labelled from 1.
//
// On Points it has smoothness 1, range = √8/κ and sd² = 1/(4πκ²τ²).
// On Values or Dates it has one dimension, smoothness 3/2, range = √12/κ and sd² = 1/(4κ³τ²).
type Matern struct {
	// Mesh is the mesh for Points. Nil means the one that mesh.Build makes from them with MeshOptions.
	Mesh        *mesh.Mesh
	MeshOptions mesh.Options
	// Line is the mesh in one dimension. Nil means the one that mesh.BuildLine makes,
	// with Knots nodes across the data if that is not zero.
	Line  *mesh.Line
	Knots int
	// Calendar is the unit of Dates, and so of the range. A Line counts them from the start of 1970.
	Calendar Calendar
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
	// Range is the prior of the range. Nil means a penalised-complexity prior whose median is a fifth of
	// the diagonal of the box around the data.
	Range prior.Prior
}

// Compile implements Field.
func (f Matern) Compile(ctx context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	planar, shaped := f.Mesh != nil || len(data.Points) > 0, !reflect.ValueOf(f.MeshOptions).IsZero()
	switch {
	case planar && (f.Line != nil || f.Knots != 0 || f.Calendar != AutoCalendar):
		return nil, fault.Input("Line, Knots and Calendar are for one dimension, and this field has two")
	case shaped && (!planar || f.Mesh != nil):
		return nil, fault.Input("MeshOptions shape the default mesh of Points, which this field does not use")
	}
	compile := f.onLine
	if planar {
		compile = f.onMesh
	}
	s, err := compile(ctx, data)
	if err != nil {
		return nil, err
	}
	s.Hypers = append([]prior.Hyper{sd}, s.Hypers...)
	s.Label = func(i int) string { return fmt.Sprint(i + 1) }
	return s, nil
}

func (f Matern) onMesh(ctx context.Context, data Data) (s *Structure, err error) {
	m := f.Mesh
	if m == nil {
		options := f.MeshOptions
		if data.MemoryLimit > 0 {
			options.MaxNodes = int(min(int64(cmp.Or(options.MaxNodes, mesh.MaxNodes)), max(data.MemoryLimit/bytesPerMeshNode, 1)))
		}
		if m, err = mesh.Build(ctx, data.Points, options); err != nil {
			return nil, err
		}
	}
	if m.Len() == 0 {
		return nil, fault.Input("its Mesh is empty")
	}
	var (
		design *sparse.CSR
		notes  func(working []float64) []string
	)
	err = parallel.Do(ctx, parallel.Worth(max(data.Threads, 1), m.Len()), func() error {
		s = maternStructure(2, m.Mass(), m.Stiffness(), data.allowance())
		return nil
	}, func() error {
		if len(data.Points) == 0 {
			return nil
		}
		locations, err := m.LocateAll(ctx, data.Points)
		if err == nil {
			design, notes = interpolation(locations, m.Len()), rangeNotes(m.Coverage(locations), degreesNotes(data.Points)...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.design, s.Notes = design, notes
	s.Name = fmt.Sprintf("matern on %d nodes", m.Len())
	s.Locate = func(ctx context.Context, at Locations) (*sparse.CSR, error) {
		if len(at.Points) == 0 {
			return at.selectNodes(m.Len())
		}
		locations, err := m.LocateAll(ctx, at.Points)
		return interpolation(locations, m.Len()), err
	}
	s.describe = func() Description { return Description{Kind: "matern", Nodes: m.Nodes(), Triangles: m.Triangles()} }
	extent := diagonal(m.Bounds())
	if len(data.Points) > 0 {
		if own := diagonal(mesh.BoundsOf(data.Points)); own > 0 {
			extent = own
		}
	}
	s.Hypers = []prior.Hyper{hyper("range", prior.Positive, f.Range, prior.PCRange(extent/5, 0.5))}
	return s, nil
}

func diagonal(b mesh.Box) float64 { return math.Hypot(b.Max.X-b.Min.X, b.Max.Y-b.Min.Y) }

func (l Locations) selectNodes(n int) (*sparse.CSR, error) {
	if len(l.Index) != l.Len() {
		return nil, fault.Input("this field takes points, not %s", l.kind())
	}
	return l.selectIndex(n)
}

func interpolation(locations []mesh.Location, nodes int) *sparse.CSR {
	b := csr.NewBuilder(len(locations), nodes, 3*len(locations))
	for _, l := range locations {
		for k, node := range l.Nodes {
			b.Add(node, l.Weights[k])
		}
		b.EndRow()
	}
	return b.Matrix()
}
