package cholesky

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/ordering"
)

// simplicial plans a factor whose columns are all short. Each pair of entries in a column meets in
// one entry of a later column. With those places listed, neither the factorisation nor the
// inversion searches or scatters.
//
// Values are stored as the diagonal, the entries of the columns, and the rows of the border.
type simplicial struct {
	border int     // its number of rows
	place  []int32 // among the values, of each entry of the Pattern
	meet   []int32 // among the entries of the columns, for each column and each of its pairs a < b
}

func (s *Symbolic) planSimplicial(ctx context.Context, e ordering.Elimination, border int) error {
	s.simplicial.border = border
	s.columns = sparseColumns(s.pattern, e, int32(s.Size()-border))
	if ctx.Err() == nil {
		s.simplicial.place, s.simplicial.meet = s.places(), s.columns.meetings()
	}
	return ctx.Err()
}

// sparseColumns finds the pattern of L without its border, and with a full corner.
func sparseColumns(p Pattern, e ordering.Elimination, inner int32) columns {
	n := int32(p.size())
	// Each column has room for all its entries, and first takes those of the matrix.
	room, end := make([]int32, n+1), make([]int32, n)
	for j, below := range e.Below {
		if j >= int(inner) {
			below = n - 1 - int32(j)
		}
		end[j], room[j+1] = room[j], room[j]+below
	}
	row := make([]int32, room[n])
	for j, own := range e.Rank {
		for _, i := range p.column(j)[1:] {
			if low, high := min(own, e.Rank[i]), max(own, e.Rank[i]); high < inner {
				row[end[low]] = high
				end[low]++
			}
		}
	}
	// A finished column hands its rows on to its parent, and closes up to the one before it.
	used := int32(0)
	for j := range n {
		rows := row[room[j]:end[j]]
		for i := j + 1; j >= inner && i < n; i++ {
			rows = append(rows, i)
		}
		if len(rows) > 1 {
			slices.Sort(rows)
		}
		if len(rows) > 1 && j < inner {
			parent := rows[0]
			for _, i := range rows[1:] {
				if !slices.Contains(row[room[parent]:end[parent]], i) {
					row[end[parent]] = i
					end[parent]++
				}
			}
		}
		room[j] = used
		for _, i := range rows {
			row[used] = i
			used++
		}
	}
	room[n] = used
	if int(used) < len(row)*3/4 {
		row = slices.Clone(row[:used])
	}
	return columns{room, row[:used]}
}

func (s *Symbolic) places() []int32 {
	n, inner, c := int32(s.Size()), int32(s.inner()), &s.columns
	place := make([]int32, 0, len(s.pattern.Row))
	for j, own := range s.rank {
		place = append(place, own)
		for _, i := range s.pattern.column(j)[1:] {
			low, high := min(own, s.rank[i]), max(own, s.rank[i])
			if low < inner && high >= inner {
				place = append(place, n+int32(len(c.row))+(high-inner)*inner+low)
			} else {
				place = append(place, n+c.start[low]+int32(slices.Index(c.rows(low), high)))
			}
		}
	}
	return place
}

func (c *columns) meetings() []int32 {
	pairs := 0
	for j := range int32(c.count()) {
		count := len(c.rows(j))
		pairs += count * (count - 1) / 2
	}
	meet := make([]int32, 0, pairs)
	for j := range int32(c.count()) {
		for rows := c.rows(j); len(rows) > 1; rows = rows[1:] {
			at := c.start[rows[0]]
			for _, i := range rows[1:] {
				for c.row[at] != i {
					at++
				}
				meet = append(meet, at)
			}
		}
	}
	return meet
}
