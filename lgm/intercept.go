package lgm

// interceptGroup is a set of columns that carries the level of some rows: one intercept, or the indicators
// of all levels of a factor.
type interceptGroup struct {
	members []int
	rows    []int
}

// findIntercepts returns groups that share no row, and marks their columns and rows.
func findIntercepts(columns []fixedColumn, data *responses) (groups []interceptGroup) {
	covered := make([]bool, data.n)
	for _, longest := range []int{1, len(columns)} {
		for first, col := range columns {
			taken := !col.summary.TwoValued || col.summary.Max != 1
			for row := range eachRow(col.Rows, data.n) {
				if taken = taken || data.anchored[row]; taken {
					break
				}
			}
			if taken {
				continue
			}
			count := partition(columns[first:min(first+longest, len(columns))], covered)
			if count == 0 {
				continue
			}
			groups = append(groups, interceptGroup{RowRange(first, count), col.Rows})
			for j := range count {
				columns[first+j].intercept = true
			}
			for row := range eachRow(col.Rows, data.n) {
				data.anchored[row] = true
			}
		}
	}
	return groups
}

// partition returns how many of the first columns have a single 1 among them in each of their rows, and otherwise
// zeros, or 0 if no number has.
func partition(columns []fixedColumn, covered []bool) int {
	clear(covered)
	rows, left := columns[0].Rows, len(covered)
	if rows != nil {
		left = len(rows)
	}
	for j, col := range columns {
		if !sameRows(col.Rows, rows) {
			return 0
		}
		for row, x := range col.values {
			if x == 0 {
				continue
			}
			if x != 1 || covered[row] {
				return 0
			}
			covered[row], left = true, left-1
		}
		if left == 0 {
			return j + 1
		}
	}
	return 0
}

// columnMeans returns for each member the means of the columns other than intercepts, over its rows that have a response.
func (g interceptGroup) columnMeans(columns []fixedColumn, data *responses) [][]float64 {
	means := make([][]float64, len(g.members))
	for k, member := range g.members {
		means[k] = make([]float64, len(columns))
		var rows []int
		for j, col := range columns {
			if col.intercept {
				continue
			}
			if len(g.members) == 1 && sameRows(col.Rows, g.rows) {
				means[k][j] = col.summary.Mean
				continue
			}
			if rows == nil {
				rows = observedRows(columns[member].values, data.Observed)
			}
			for _, row := range rows {
				means[k][j] += col.values[row] / float64(len(rows))
			}
		}
	}
	return means
}

// observedRows returns the rows of an indicator that have a response, or all its rows if none has.
func observedRows(indicator []float64, observed []bool) []int {
	rows, missing := []int{}, []int{}
	for row, x := range indicator {
		if x != 0 && observed[row] {
			rows = append(rows, row)
		} else if x != 0 {
			missing = append(missing, row)
		}
	}
	if len(rows) == 0 {
		return missing
	}
	return rows
}
