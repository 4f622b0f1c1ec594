package gmrf

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Compile compiles any field, checks the result, and fills in the functions Label, Locate and Notes where
// they are nil. The design has a row for each of the data's locations, as Locate gives it, and is nil if there are none.
// A panic in the field comes back as an error.
func Compile(ctx context.Context, field Field, data Data) (s *Structure, design *sparse.CSR, err error) {
	defer fault.Recover(&err)
	if s, err = compile(ctx, field, data); err != nil {
		return nil, nil, err
	}
	if len(data.Covariates) > 0 && !s.takesCovariates {
		return nil, nil, fault.Input("it has slopes, which need a field of the kind Slopes")
	}
	design, err = s.designFor(ctx, data.Locations)
	if err != nil {
		return nil, nil, err
	}
	return s, design, nil
}

// designFor takes the design of the locations for which s was compiled out of s, or else computes it.
func (s *Structure) designFor(ctx context.Context, at Locations) (*sparse.CSR, error) {
	if design := s.design; design != nil || at.Len() == 0 {
		s.design = nil
		return design, nil
	}
	return s.Locate(ctx, at)
}

func compile(ctx context.Context, field Field, data Data) (*Structure, error) {
	if value := reflect.ValueOf(field); field == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, fault.Input("it has no Field")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := data.check(); err != nil {
		return nil, err
	}
	if data.Observed != nil && len(data.Observed) != data.Len() {
		return nil, fault.Input("Observed has %d entries for %d locations", len(data.Observed), data.Len())
	}
	given, err := field.Compile(ctx, data)
	if err != nil {
		return nil, err
	}
	if given == nil {
		return nil, fault.Input("the field %T compiled to nil", field)
	}
	s := *given
	if s.describe == nil {
		if err := s.adopt(fmt.Sprintf("%T", field)); err != nil {
			return nil, fault.Input("the field %T: %w", field, err)
		}
	}
	for _, h := range s.Hypers {
		if err := prior.Check(h.Prior); err != nil {
			return nil, fault.Input("the prior of %s: %w", h.Name, err)
		}
	}
	s.complete()
	return &s, nil
}

func (s *Structure) complete() {
	if s.Label == nil {
		s.Label = strconv.Itoa
	}
	if s.Locate == nil {
		n := s.Len()
		s.Locate = func(_ context.Context, at Locations) (*sparse.CSR, error) { return at.selectIndex(n) }
	}
	if s.extend == nil {
		s.extend = func(Locations) (*extension, error) { return nil, nil }
	}
	if s.Notes == nil {
		s.Notes = func([]float64) []string { return nil }
	}
}

// adopt checks and tidies the structure of a user's own field.
func (s *Structure) adopt(typeName string) error {
	n := s.Nodes()
	if n < 1 || s.NewPrecision == nil {
		return fault.Input("it needs a Pattern and a NewPrecision")
	}
	start, rows := s.Pattern.ColumnStart, s.Pattern.Row
	if start[0] != 0 || start[n] != len(rows) || !slices.IsSorted(start) {
		return fault.Input("its Pattern's ColumnStart must rise from 0 to the number of entries")
	}
	for j := range n {
		column := rows[start[j]:start[j+1]]
		valid := len(column) > 0 && int(column[0]) == j && int(column[len(column)-1]) < n
		for k := 1; valid && k < len(column); k++ {
			valid = column[k] > column[k-1]
		}
		if !valid {
			return fault.Input("column %d of its Pattern must start on the diagonal and ascend", j+1)
		}
	}
	for k, m := range []**sparse.CSR{&s.Constraints, &s.Flat, &s.Values} {
		if csr.Rows(*m) == 0 {
			*m = nil
			continue
		}
		var err error
		if *m, err = cleanWidth(*m, n); err != nil {
			return fault.Input("%s: %w", [...]string{"Constraints", "Flat", "Values"}[k], err)
		}
	}
	if slices.ContainsFunc(s.Pins, func(pin int) bool { return pin < 0 || pin >= n }) {
		return fault.Input("its Pins %v are not all among its %d nodes", s.Pins, n)
	}
	if locate, width := s.Locate, s.Len(); locate != nil {
		s.Locate = func(ctx context.Context, at Locations) (*sparse.CSR, error) {
			design, err := locate(ctx, at)
			if err != nil {
				return nil, err
			}
			if design == nil || csr.Rows(design) != at.Len() {
				return nil, fault.Input("the field %s gave %d rows for %d locations", typeName, csr.Rows(design), at.Len())
			}
			return cleanWidth(design, width)
		}
	}
	if s.Name == "" {
		s.Name = typeName
	}
	s.takesCovariates = true
	s.describe = func() Description { return Description{Kind: ownKind, Name: typeName, N: n} }
	return nil
}

func cleanWidth(m *sparse.CSR, width int) (*sparse.CSR, error) {
	if csr.Width(m) != width {
		return nil, fault.Input("the matrix has %d columns, and needs %d", csr.Width(m), width)
	}
	return csr.Clean(m)
}
