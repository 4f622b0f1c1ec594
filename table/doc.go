// Package table holds named columns of data, from Go slices or from a CSV file.
//
// [New] makes a table from [Numbers], [Labels], [Dates] and [Bools]. [ReadCSV] reads a file as people save it.
// A column is parsed only when it is asked for, and in the way in which it is asked for: the code 01001 is the number
// 1001 to [Column.Numbers] and the label "01001" to [Column.Levels].
//
// Tables and columns are immutable, and safe for concurrent use. Error messages count the rows of data from 1.
package table
