// Package bench is the root of the programs that time the library beside its peers, in one run.
// Each subdirectory is one comparison: go run ./NAME.
package bench
