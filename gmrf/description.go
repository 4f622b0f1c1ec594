package gmrf

import (
	"context"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// Description is a compiled field as plain data, for encoding/gob or encoding/json. Its size follows the field, and not
// the data. It holds no priors: Rebuild gives the same nodes, hyperparameters and precision, with default priors.
type Description struct {
	Kind       string
	Name       string        `json:",omitempty"` // the type of a user's own field
	N          int           `json:",omitempty"`
	Order      int           `json:",omitempty"` // or a seasonal period
	Marginal   bool          `json:",omitempty"`
	Axis       *Axis         `json:",omitempty"`
	Labels     []string      `json:",omitempty"`
	Covariates []string      `json:",omitempty"`
	Neighbors  [][]int       `json:",omitempty"`
	Nodes      []mesh.Point  `json:",omitempty"`
	Triangles  [][3]int      `json:",omitempty"`
	Matrix     *Entries      `json:",omitempty"`
	Rows       [][]float64   `json:",omitempty"` // constraints or null directions
	Parts      []Description `json:",omitempty"`
}

// Entries is a symmetric matrix in compressed form, in a Description.
type Entries struct {
	Start, Index []int
	Values       []float64
}

const ownKind = "own"

func describeMatrix(m *sparse.CSR) *Entries {
	raw := m.RawMatrix()
	return &Entries{slices.Clone(raw.Indptr), slices.Clone(raw.Ind), slices.Clone(raw.Data)}
}

// Describe returns the description of a structure that Compile returned. It must not be changed.
func (s *Structure) Describe() Description {
	if s.describe == nil {
		return Description{Kind: ownKind, Name: s.Name, N: s.Nodes()}
	}
	return s.describe()
}

// Rebuild compiles the described field. A user's own fields are not described, and must be supplied again, in the order in
// which a Product has them. They are compiled without data, so they must know their own size. The memory limit is
// as in Data.
func (d Description) Rebuild(ctx context.Context, memoryLimit int64, own ...Field) (*Structure, error) {
	field, err := d.field(&own, 0)
	if err != nil {
		return nil, err
	}
	s, _, err := Compile(ctx, field, Data{MemoryLimit: memoryLimit})
	return s, err
}

func (d Description) field(own *[]Field, depth int) (Field, error) {
	const deepest = 16
	if depth > deepest {
		return nil, &fault.LimitError{What: "levels of nested fields", Need: float64(depth), Limit: deepest}
	}
	parts := make([]Field, len(d.Parts))
	for k, part := range d.Parts {
		var err error
		if parts[k], err = part.field(own, depth+1); err != nil {
			return nil, err
		}
	}
	switch {
	case d.Kind == ownKind && len(*own) == 0:
		return nil, fault.Input("its field is a %s, which is not part of this library: supply it again", d.Name)
	case d.Kind == ownKind:
		field := (*own)[0]
		*own = (*own)[1:]
		return restored{Field: field, nodes: d.N}, nil
	case d.Kind == "product" && len(parts) == 2:
		return Product{parts[0], parts[1]}, nil
	case d.Kind == "constrained" && len(parts) == 1:
		return Constrained{Field: parts[0], Weights: d.Rows}, nil
	case d.Axis != nil:
		return d.onAxis()
	case d.Neighbors != nil:
		return d.onGraph()
	case d.Kind == "iid":
		return IID{N: d.N, Levels: d.Labels}, nil
	case d.Kind == "slopes":
		return restored{Field: Slopes{N: d.N, Levels: d.Labels}, covariates: d.Covariates}, nil
	case d.Kind == "matern":
		m, err := mesh.New(d.Nodes, d.Triangles)
		return Matern{Mesh: m}, err
	case d.Kind == "generic" && d.Matrix != nil && len(d.Matrix.Start) > 1:
		n := len(d.Matrix.Start) - 1
		return Generic{Matrix: sparse.NewCSC(n, n, d.Matrix.Start, d.Matrix.Index, d.Matrix.Values), Null: d.Rows, Labels: d.Labels}, nil
	}
	return nil, d.unknown()
}

func (d Description) unknown() error {
	return fault.Input("the description of a field of the kind %q is malformed, or from a newer version", d.Kind)
}

func (d Description) onAxis() (Field, error) {
	var marginal prior.Prior
	if d.Marginal {
		marginal = defaultScale(1)
	}
	field := map[string]Field{
		"ar1": AR1{MarginalScale: marginal}, "ar": AR{Order: d.Order, MarginalScale: marginal}, "ou": OU{},
		"rw1": RW1{}, "rw2": RW2{}, "seasonal": Seasonal{Period: d.Order}, "matern": Matern{},
	}[d.Kind]
	if field == nil {
		return nil, d.unknown()
	}
	axis := *d.Axis
	axis.Knots = slices.Clone(axis.Knots)
	return restored{Field: field, axis: &axis}, axis.check()
}

func (d Description) onGraph() (Field, error) {
	g, err := areal.NewGraph(d.Neighbors, d.Labels)
	field := map[string]Field{"besag": Besag{Graph: g}, "bym2": BYM2{Graph: g}, "leroux": Leroux{Graph: g}}[d.Kind]
	if field == nil {
		return nil, d.unknown()
	}
	return field, err
}

// restored is a field with what it once learnt from the data.
type restored struct {
	Field
	axis       *Axis
	covariates []string
	nodes      int // how many it must have; 0 is any number
}

func (f restored) Compile(ctx context.Context, data Data) (*Structure, error) {
	data.axis = f.axis
	for _, name := range f.covariates {
		data.Covariates = append(data.Covariates, Covariate{Name: name})
	}
	s, err := compile(ctx, f.Field, data)
	if err == nil && f.nodes != 0 && s.Nodes() != f.nodes {
		return nil, fault.Input("the field %T has %d nodes, and the fitted one had %d", f.Field, s.Nodes(), f.nodes)
	}
	return s, err
}
