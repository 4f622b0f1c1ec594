package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lex returns the token that starts at or after the offset at. Punctuation is an Operator without operands,
// and the end of the text is one without Text.
func lex(source string, at int) (*Node, error) {
	rest := strings.TrimLeftFunc(source[at:], unicode.IsSpace)
	token := &Node{Kind: Operator, source: source, start: len(source) - len(rest)}
	take := func(kind Kind, length int) {
		token.Kind, token.Text, token.end = kind, rest[:length], token.start+length
	}
	first, size := utf8.DecodeRuneInString(rest)
	take(Operator, size)
	switch {
	case rest == "":
	case nameLength(rest) > 0:
		take(Name, nameLength(rest))
	case first == '.' || '0' <= first && first <= '9':
		take(Number, numberLength(rest))
		var err error
		if token.Value, err = strconv.ParseFloat(token.Text, 64); err != nil || strings.ContainsAny(token.Text, "xX_") {
			return nil, token.Errorf("%.40s is not a number: put a column's name in backquotes if it starts with a digit", token.Text)
		}
	case first == '`' || first == '"' || first == '\'':
		length := strings.IndexRune(rest[1:], first)
		if length < 0 {
			return nil, token.Errorf("this quote never closes")
		}
		if take(String, length+2); first == '`' {
			token.Kind = Name
		}
		token.Text = rest[1 : 1+length]
	case len(rest) > 1 && binding(rest[:2]) > 0:
		take(Operator, 2)
	case strings.ContainsRune("“”‘’", first):
		return nil, token.Errorf(`a curly quote cannot stand here: type " or '`)
	case binding(token.Text) == 0 && !strings.ContainsRune("(),=!", first):
		return nil, token.Errorf("%q cannot stand here: put a column's name in backquotes if it holds such a character", first)
	}
	return token, nil
}

func isNamePart(r rune) bool {
	return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func wordLength(text string) int { return len(text) - len(strings.TrimLeftFunc(text, isNamePart)) }

// nameLength returns the length of the name at the start of text, or 0 if it starts with a number or punctuation.
func nameLength(text string) int {
	if digits := strings.TrimPrefix(text, "."); digits != "" && '0' <= digits[0] && digits[0] <= '9' {
		return 0
	}
	return wordLength(text)
}

func numberLength(text string) int {
	n := wordLength(text)
	if n < len(text) && (text[n-1] == 'e' || text[n-1] == 'E') && (text[n] == '-' || text[n] == '+') {
		n += 1 + wordLength(text[n+1:])
	}
	return n
}
