package syntax

import "github.com/latentgo/latent/internal/fault"

// Limits on the text.
const (
	MaxLength  = 100_000
	MaxNesting = 50
)

// How tightly the operators bind, as in R.
const (
	bindTilde = iota + 1
	bindOr
	bindAnd
	bindComparison
	bindSum
	bindProduct
	bindColon
	bindPower
)

// binding returns how tightly an operator binds two operands, or 0 if it takes no two.
func binding(operator string) int {
	switch operator {
	case "~":
		return bindTilde
	case "|", "||":
		return bindOr
	case "&":
		return bindAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return bindComparison
	case "+", "-":
		return bindSum
	case "*", "/":
		return bindProduct
	case ":":
		return bindColon
	case "^":
		return bindPower
	}
	return 0
}

// Parse returns the tree of one expression.
func Parse(text string) (*Node, error) {
	if len(text) > MaxLength {
		return nil, &fault.LimitError{What: "bytes of formula", Need: float64(len(text)), Limit: MaxLength}
	}
	p := parser{next: &Node{source: text}}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	tree, err := p.expression(bindTilde)
	switch {
	case err != nil:
		return nil, err
	case p.sees(""):
		return tree, nil
	case p.sees(")"):
		return nil, p.next.Errorf("this bracket was never opened")
	case p.sees("="):
		return nil, p.next.Errorf("= cannot stand here: a formula is written response ~ terms")
	}
	return nil, p.next.Errorf("an operator is missing here: join terms with +, and put a name with spaces in backquotes")
}

type parser struct {
	next  *Node
	depth int
}

func (p *parser) sees(punctuation string) bool {
	return p.next.Kind == Operator && p.next.Text == punctuation
}

func (p *parser) take() (token *Node, err error) {
	token = p.next
	p.next, err = lex(token.source, token.end)
	return token, err
}

// expression parses operands joined by operators that bind at least as tightly as least.
func (p *parser) expression(least int) (*Node, error) {
	if p.depth++; p.depth > MaxNesting {
		return nil, p.next.Blame(&fault.LimitError{What: "levels of nesting", Need: float64(p.depth), Limit: MaxNesting})
	}
	defer func() { p.depth-- }()
	left, err := p.operand()
	for err == nil && p.next.Kind == Operator && binding(p.next.Text) >= least {
		left, err = p.apply(min(binding(p.next.Text)+1, bindPower), left)
	}
	return left, err
}

// apply takes an operator and the operand to its right.
func (p *parser) apply(least int, left ...*Node) (*Node, error) {
	operator, err := p.take()
	if err != nil {
		return nil, err
	}
	right, err := p.expression(least)
	if err != nil {
		return nil, err
	}
	operator.Args, operator.end = append(left, right), right.end
	operator.start = min(operator.start, operator.Args[0].start)
	return operator, nil
}

func (p *parser) operand() (*Node, error) {
	switch {
	case p.sees("-") || p.sees("+"):
		return p.apply(bindPower)
	case p.sees("!"):
		return p.apply(bindComparison)
	case p.sees(""):
		return nil, p.next.Errorf("the text ends where a name or a number should follow")
	case p.next.Kind == Operator && !p.sees("("):
		return nil, p.next.Errorf("a name or a number should come before this %s", p.next.Text)
	case p.sees("("):
		group := &Node{Kind: Group, source: p.next.source, start: p.next.start}
		err := p.arguments(group)
		if err == nil && (len(group.Args) != 1 || group.Args[0].Key != nil) {
			err = group.Errorf("these brackets should hold one expression: to give options, write a term such as iid(1 + x | g, sd=…)")
		}
		return group, err
	}
	token, err := p.take()
	if err == nil && token.Kind == Name && token.source[token.start] != '`' && p.sees("(") {
		token.Kind = Call
		err = p.arguments(token)
	}
	return token, err
}

// arguments parses a list in brackets into call.
func (p *parser) arguments(call *Node) error {
	open, err := p.take()
	for err == nil && !p.sees(")") {
		if p.sees("") {
			return open.Errorf("this bracket never closes")
		}
		var arg *Node
		if arg, err = p.argument(); err != nil {
			break
		}
		if call.Args = append(call.Args, arg); p.sees(",") {
			_, err = p.take()
		} else if !p.sees(")") && !p.sees("") {
			return p.next.Errorf("a comma or a closing bracket is missing here")
		}
	}
	if err != nil {
		return err
	}
	call.end = p.next.end
	_, err = p.take()
	return err
}

func (p *parser) argument() (*Node, error) {
	key, err := p.expression(bindOr)
	if err != nil || key.Kind != Name || !p.sees("=") {
		return key, err
	}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	value, err := p.expression(bindOr)
	if err == nil {
		value.Key = key
	}
	return value, err
}
