package lgm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/prior"
)

func (m Multiplier) name() string { return cmp.Or(m.Name, "multiplier") }

// plainRows checks the multipliers' rows in a model of n rows, and returns those of the term that have none.
func (t Term) plainRows(n int) ([]int, error) {
	if len(t.Multipliers) == 0 {
		return t.Rows, nil
	}
	const plain, multiplied = 1, 2
	state := make([]byte, n)
	for row := range eachRow(t.Rows, n) {
		state[row] = plain
	}
	for k, m := range t.Multipliers {
		if slices.ContainsFunc(t.Multipliers[:k], func(other Multiplier) bool { return other.name() == m.name() }) {
			return nil, fault.Input("two of its multipliers are called %q: give each a name of its own", m.name())
		}
		if err := checkRows(m.Rows, n); err != nil {
			return nil, fmt.Errorf("multiplier %q: %w", m.name(), err)
		}
		for _, row := range m.Rows {
			if state[row] != plain {
				return nil, fault.Input("multiplier %q: its Rows hold %d, which has another multiplier or lacks the term", m.name(), row)
			}
			state[row] = multiplied
		}
	}
	rows := []int{}
	for row := range n {
		if state[row] == plain {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// multipliers returns the term's multipliers, and the unit of the field: that of the rows that see it as it is.
func (t Term) multipliers(data *responses) (multipliers []system.Multiplier, unit float64, err error) {
	plain, err := t.plainRows(data.n)
	if err != nil {
		return nil, 0, err
	}
	unit = data.unit(plain)
	for _, m := range t.Multipliers {
		if len(m.Rows) == 0 {
			return nil, 0, fault.Input("multiplier %q has no Rows", m.name())
		}
		if m.Prior == nil {
			m.Prior = prior.Normal(0, coefficientWidth*data.unit(m.Rows)/unit)
		}
		if err := prior.Check(m.Prior); err != nil {
			return nil, 0, fault.Input("multiplier %q: %w", m.name(), err)
		}
		hyper := prior.Hyper{Name: t.Name + "." + m.name(), Domain: prior.Real, Prior: m.Prior}
		multipliers = append(multipliers, system.Multiplier{Hyper: hyper, Rows: slices.Sorted(slices.Values(m.Rows))})
	}
	return multipliers, unit, nil
}
