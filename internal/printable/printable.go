// Package printable replaces the control characters with which a user's label could steer a terminal.
package printable

import (
	"strings"
	"unicode"
)

// Line replaces all of them.
func Line(text string) string { return replace(text, "") }

// Text keeps newlines and tabs.
func Text(text string) string { return replace(text, "\n\t") }

func replace(text, kept string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(kept, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
