package table

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/suggest"
)

// Table is a set of named columns of one length.
type Table struct {
	columns []*Column
	notes   []string
}

// New returns the table of the given columns.
func New(columns ...*Column) (*Table, error) {
	if len(columns) == 0 || slices.Contains(columns, nil) {
		return nil, fault.Input("table: give one column or more, none of them nil")
	}
	for _, c := range columns {
		if first := columns[0]; c.Len() != first.Len() {
			return nil, fault.Input("table: column %q has %d rows and column %q has %d", first.name, first.Len(), c.name, c.Len())
		}
	}
	return &Table{columns: slices.Clone(columns)}, nil
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if t == nil || len(t.columns) == 0 {
		return 0
	}
	return t.columns[0].Len()
}

// Row returns the number, from 1, that row i had in the table as it was first read or made.
func (t *Table) Row(i int) int { return t.columns[0].at(i) + 1 }

// Names returns the names of the columns, in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return names
}

// Notes tells what ReadCSV left out or doubted, such as a row of totals.
func (t *Table) Notes() []string { return slices.Clone(t.notes) }

// Has tells whether any column answers to the name.
func (t *Table) Has(name string) bool { return len(t.matches(name)) > 0 }

// Column returns the column of that name, or else the one whose name differs only in letter case.
func (t *Table) Column(name string) (*Column, error) {
	switch matches := t.matches(name); len(matches) {
	case 0:
		return nil, fault.Input("there is no column %q: %s", name, suggest.Mend(name, "columns", t.Names()))
	case 1:
		return matches[0], nil
	default:
		return nil, fault.Input("%d columns are named %q: rename all but one", len(matches), name)
	}
}

func (t *Table) matches(name string) []*Column {
	name = norm.NFC.String(name)
	var exact, loose []*Column
	for _, c := range t.columns {
		if c.name == name {
			exact = append(exact, c)
		} else if strings.EqualFold(c.name, name) {
			loose = append(loose, c)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// Select returns the table of the given rows, indexed from 0, in that order. It shares the data.
func (t *Table) Select(rows []int) (*Table, error) {
	for _, i := range rows {
		if i < 0 || i >= t.Len() {
			return nil, fault.Input("table: there is no row of index %d among %d rows", i, t.Len())
		}
	}
	return t.view(rows), nil
}

// Slice returns the table of the rows from first up to, and without, end. Rows that the table lacks are left out.
func (t *Table) Slice(first, end int) *Table {
	var rows []int
	for i := max(first, 0); i < min(end, t.Len()); i++ {
		rows = append(rows, i)
	}
	return t.view(rows)
}

func (t *Table) view(rows []int) *Table {
	view := &Table{columns: make([]*Column, len(t.columns))}
	for j, c := range t.columns {
		view.columns[j] = &Column{name: c.name, source: c.source, threads: c.threads}
		if j > 0 && sameRows(c.rows, t.columns[j-1].rows) {
			view.columns[j].rows = view.columns[j-1].rows
			continue
		}
		view.columns[j].rows = make([]int32, len(rows))
		for k, i := range rows {
			view.columns[j].rows[k] = int32(c.at(i))
		}
	}
	return view
}

func sameRows(a, b []int32) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// Group is the rows of a table that have one label in some column.
type Group struct {
	Key  string
	Rows *Table
}

// Split groups the rows by their label in the named column, in the order of [Column.Levels].
// Within a group the rows keep their order.
func (t *Table) Split(name string) ([]Group, error) {
	c, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	levels, err := c.Levels()
	if err != nil {
		return nil, err
	}
	members := make([][]int, len(levels.Labels))
	for i, level := range levels.Index {
		if level < 0 {
			return nil, c.Errorf(i, "the key is missing: fill it in or remove the row")
		}
		members[level] = append(members[level], i)
	}
	groups := make([]Group, len(members))
	for level, rows := range members {
		groups[level] = Group{levels.Labels[level], t.view(rows)}
	}
	return groups, nil
}
