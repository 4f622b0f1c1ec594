package lgm

import (
	"cmp"
	"context"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/internal/wire"
)

// predictorDescription is all of a Predictor but its field.
type predictorDescription struct {
	Coding codingDescription
	Family familyTraits
	Offset bool
}

// AppendBinary appends the predictor in the form that RestorePredictor reads. That form has no version and no checksum:
// package store adds them.
func (p *Predictor) AppendBinary(dst []byte) ([]byte, error) {
	dst, err := wire.AppendJSON(dst, predictorDescription{p.coding.describe(), p.family, p.offset})
	if err != nil {
		return nil, inPackage(context.Background(), err)
	}
	return p.field.Append(dst), nil
}

// RestoreOptions are those of reading a saved fit. The zero value suits a model of the library's own fields.
type RestoreOptions struct {
	// Fields supplies the user's own fields again, by the name of their term: its Field, and then its Group's.
	// Each must know its size without data. A user's own family comes with the new rows.
	Fields map[string][]gmrf.Field
	// MemoryLimit is the estimated memory, in bytes, past which the fit, or a prediction from it, is refused.
	// The default is DefaultMemoryLimit.
	MemoryLimit int64
}

// RestorePredictor checks and reads what AppendBinary wrote. It keeps none of the bytes.
func RestorePredictor(ctx context.Context, data []byte, options RestoreOptions) (_ *Predictor, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	var d predictorDescription
	r, limit := &wire.Reader{Rest: data}, cmp.Or(options.MemoryLimit, DefaultMemoryLimit)
	if r.JSON(&d, limit, "description"); r.Err != nil {
		return nil, r.Err
	}
	if err := d.Coding.checkSize(len(r.Rest), limit); err != nil {
		return nil, err
	}
	p := &Predictor{family: d.Family, offset: d.Offset, memoryLimit: limit}
	layout := predict.Layout{Hypers: len(d.Family.Hypers)}
	if p.coding, layout.Blocks, err = d.Coding.rebuild(ctx, limit, options.Fields); err != nil {
		return nil, err
	}
	layout.Blocks = layout.Blocks[len(layout.Blocks)-len(p.coding.terms):] // the coefficients have no constraints
	for _, term := range p.coding.terms {
		layout.NodeStart = append(layout.NodeStart, layout.Nodes)
		layout.Nodes, layout.Hypers = layout.Nodes+term.field.Nodes(), layout.Hypers+len(term.field.Hypers)+len(term.Multipliers)
	}
	layout.Nodes += len(p.coding.coefficients)
	if p.field, err = predict.Read(ctx, r, layout, limit); err != nil {
		return nil, err
	}
	if len(r.Rest) > 0 {
		return nil, wire.Malformed("length")
	}
	return p, nil
}

// checkSize refuses fields that are far larger than the bytes that hold their posterior, before they are built.
func (d codingDescription) checkSize(bytes int, limit int64) error {
	const slack, bytesPerEntry = 1 << 18, 100
	var nodes, entries float64
	for _, t := range d.Terms {
		own, ownEntries := describedSize(t.Field, gmrf.Locations{})
		nodes, entries = nodes+own, entries+ownEntries
	}
	if len(d.Coefficients) > MaxCoefficients || nodes > float64(bytes) || entries > slack+4*float64(bytes) {
		return wire.Malformed("sizes")
	}
	return system.CheckMemory(int64(bytesPerEntry*entries), limit)
}
