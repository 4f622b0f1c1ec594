package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// parseNumber reads a finite number with the given decimal mark.
func parseNumber(cell string, mark byte) (float64, bool) {
	if x, ok := parsePlain(cell, mark); ok {
		return x, true
	}
	if last := len(cell) - 1; last < 0 || !isDigit(cell[last]) && cell[last] != mark {
		return 0, false
	}
	if rest, found := strings.CutPrefix(cell, "−"); found {
		cell = "-" + rest
	}
	whole, fraction, marked := strings.Cut(cell, string(mark))
	if digits, ok := ungroup(whole); ok || mark == ',' {
		if !ok && strings.Contains(whole, ".") {
			return 0, false
		}
		if cell = digits; marked {
			cell += "." + fraction
		}
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil && !math.IsInf(x, 0) && !strings.ContainsAny(cell, "xX_")
}

// parsePlain reads a sign and up to 15 digits with at most one mark. The digits and the power of ten are then both
// exact, so their quotient is correctly rounded.
func parsePlain(cell string, mark byte) (float64, bool) {
	text, negative := strings.CutPrefix(cell, "-")
	var mantissa int64
	digits, decimals := len(text), -1
	for i := range len(text) {
		if c := text[i]; isDigit(c) {
			mantissa = 10*mantissa + int64(c-'0')
		} else if c == mark && decimals < 0 {
			digits, decimals = digits-1, len(text)-1-i
		} else {
			return 0, false
		}
	}
	if digits == 0 || digits > 15 {
		return 0, false
	}
	x := float64(mantissa)
	if decimals > 0 {
		x /= math.Pow10(decimals)
	}
	if negative {
		x = -x
	}
	return x, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// leadingDigits returns the length of the run of digits at the start of text.
func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// ungroup removes the separators from a whole number written in thousands. Other text is returned as it is.
func ungroup(whole string) (string, bool) {
	digits := strings.TrimLeft(whole, "+-")
	first := leadingDigits(digits)
	if first == 0 || first > 3 || first == len(digits) || digits[0] == '0' {
		return whole, false
	}
	for _, separator := range [...]string{",", ".", " ", "\u00a0", "\u202f", "'", "’"} {
		rest := digits[first:]
		for strings.HasPrefix(rest, separator) && leadingDigits(rest[len(separator):]) == 3 {
			rest = rest[len(separator)+3:]
		}
		if rest == "" {
			return strings.ReplaceAll(whole, separator, ""), true
		}
	}
	return whole, false
}

// readings tells whether a cell is a number with a decimal point, and whether it is one with a decimal comma.
func readings(cell string) (point, comma bool) {
	_, point = parseNumber(cell, '.')
	_, comma = parseNumber(cell, ',')
	return point, comma
}

func isNumber(cell string) bool {
	point, comma := readings(cell)
	return point || comma
}

// isQuantity tells whether a cell is a number with a unit, a currency or brackets.
func isQuantity(cell string) bool {
	cell = strings.TrimLeftFunc(cell, func(r rune) bool { return strings.ContainsRune("(-− ", r) || unicode.Is(unicode.Sc, r) })
	return isNumber(strings.TrimRightFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) }))
}

// provenMark returns the decimal mark of the first cell that is a number with only one of the marks. If there is
// none, it returns 0 and the first cell that the two marks make different numbers of, such as 1,234.
func provenMark(n int, cell func(i int) string) (mark byte, doubtful string) {
	for i := range n {
		text := cell(i)
		if leadingDigits(text) == len(text) || !strings.ContainsAny(text, ".,") {
			continue
		}
		switch point, comma := readings(text); {
		case point && !comma:
			return '.', ""
		case comma && !point:
			return ',', ""
		case point && doubtful == "":
			doubtful = text
		}
	}
	return 0, doubtful
}

// findMark takes the decimal mark from the options, the column, the other columns or the separator, in that order.
func (t *textCells) findMark() (byte, error) {
	if t.dialect.Decimal != 0 {
		return byte(t.dialect.Decimal), nil
	}
	mark, doubtful := provenMark(t.n, t.cell)
	if mark != 0 {
		return mark, nil
	}
	if doubtful == "" {
		return '.', nil
	}
	if mark := t.dialect.markElsewhere(); mark != 0 {
		return mark, nil
	}
	usual := byte('.')
	if t.dialect.Separator == ';' {
		usual = ','
	}
	if strings.IndexByte(doubtful, usual) >= 0 {
		return usual, nil
	}
	return 0, fmt.Errorf("%q may have a decimal mark or a thousands separator: give the decimal mark (--decimal, or Options.Decimal)", doubtful)
}
