// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
)

const (
	longestName = 64 // longer names are not compared, so the work stays linear in the input
	mostListed  = 30
)

// Mend returns advice on a word that is not among the choices: the nearest choice if one is near,
// or else the list of them, introduced by plural.
func Mend(word, plural string, choices []string) string {
	if near, found := Nearest(word, choices); found {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if len(choices) == 0 {
		return "there are no " + plural
	}
	listed := make([]string, min(len(choices), mostListed))
	for i := range listed {
		listed[i] = fmt.Sprintf("%.40s", choices[i])
	}
	if len(choices) > len(listed) {
		listed = append(listed, "…")
	}
	return fmt.Sprintf("the %s are %s", plural, strings.Join(listed, ", "))
}

// Nearest returns the choice that the fewest slips of the keyboard turn into word, if they are few.
func Nearest(word string, choices []string) (nearest string, found bool) {
	typed := []rune(strings.ToLower(word))
	if len(typed) > longestName {
		return "", false
	}
	least := (len(typed)+1)/3 + 1
	for _, choice := range choices {
		if len(choice) > 4*longestName {
			continue
		}
		if d := distance(typed, []rune(strings.ToLower(choice))); d < least {
			nearest, found, least = choice, true, d
		}
	}
	return nearest, found
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(row[j], old[j+1], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
