// Package syntax parses the text of a formula, a family or a prior into a tree. It gives the tree no meaning.
package syntax

import (
	"strconv"
	"strings"
)

// Kind is the sort of a Node.
type Kind int

// The kinds of node.
const (
	Name     Kind = iota // Text is the name, without backquotes
	Number               // Value is the number
	String               // Text is the content
	Call                 // Text is the function's name
	Operator             // Text is the operator, with one operand or two in Args
	Group                // brackets around Args[0]
)

// Node is an expression and its place in the text.
type Node struct {
	Kind  Kind
	Text  string
	Value float64
	Args  []*Node
	Key   *Node // the name before "=" if the node is a named argument

	source     string
	start, end int
}

// Is tells whether n is one of the given operators between two operands.
func (n *Node) Is(operators ...string) bool {
	for _, operator := range operators {
		if n.Kind == Operator && len(n.Args) == 2 && n.Text == operator {
			return true
		}
	}
	return false
}

// Bare returns n without the brackets around it.
func (n *Node) Bare() *Node {
	for n.Kind == Group {
		n = n.Args[0]
	}
	return n
}

// String writes the expression as R does, whatever its spacing was.
func (n *Node) String() string {
	var text strings.Builder
	n.write(&text)
	return text.String()
}

func (n *Node) write(text *strings.Builder) {
	switch n.Kind {
	case Name:
		text.WriteString(Quote(n.Text))
	case Number:
		text.WriteString(strconv.FormatFloat(n.Value, 'g', -1, 64))
	case String:
		quote := `"`
		if strings.Contains(n.Text, quote) {
			quote = "'"
		}
		text.WriteString(quote + n.Text + quote)
	case Operator:
		operator := n.Text
		if len(n.Args) == 2 {
			n.Args[0].write(text)
			if !n.Is("^", ":", "/") {
				operator = " " + operator + " "
			}
		}
		text.WriteString(operator)
		n.Args[len(n.Args)-1].write(text)
	case Call, Group:
		text.WriteString(n.Text + "(")
		for i, arg := range n.Args {
			if i > 0 {
				text.WriteString(", ")
			}
			if arg.Key != nil {
				text.WriteString(Quote(arg.Key.Text) + " = ")
			}
			arg.write(text)
		}
		text.WriteString(")")
	}
}

// Quote puts a name in backquotes if it needs them.
func Quote(name string) string {
	if name != "" && nameLength(name) == len(name) {
		return name
	}
	return "`" + name + "`"
}
