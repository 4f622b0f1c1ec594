package formula

import (
	"math"
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/suggest"
)

// call hands out the arguments of a term, a family or a function. It keeps the first error, so that its user can
// fill a struct in one expression, and finish then reports that, or any argument that nobody asked for.
type call struct {
	*builder
	node    *node
	columns []*node // the unnamed arguments that are left
	asked   []string
	err     error
}

func (b *builder) newCall(n *node) *call {
	c := &call{builder: b, node: n}
	keys := map[string]bool{}
	for _, arg := range n.Args {
		if arg.Key == nil {
			c.columns = append(c.columns, arg)
			continue
		}
		if keys[arg.Key.Text] {
			c.failf(arg.Key, "%s= is given twice", arg.Key.Text)
		}
		keys[arg.Key.Text] = true
	}
	return c
}

func (c *call) fail(at *node, err error) {
	if c.err == nil {
		c.err = at.Blame(err)
	}
}

func (c *call) failf(at *node, format string, args ...any) { c.fail(at, at.Errorf(format, args...)) }

// finish reports a misspelt argument before any other error, which it may have caused.
func (c *call) finish() error {
	for _, arg := range c.node.Args {
		if arg.Key == nil || slices.Contains(c.asked, arg.Key.Text) {
			continue
		}
		if _, near := suggest.Nearest(arg.Key.Text, c.asked); near || c.err == nil {
			return arg.Key.Errorf("%s has no argument %s: %s", c.node.Text, arg.Key.Text, suggest.Mend(arg.Key.Text, "named arguments", c.asked))
		}
	}
	if len(c.columns) > 0 {
		c.failf(c.columns[0], "%s takes no further argument without a name: %s", c.node.Text, suggest.Mend("", "named arguments", c.asked))
	}
	return c.err
}

// column returns the next unnamed argument, or nil after a failure.
func (c *call) column(role string) *node {
	if len(c.columns) == 0 {
		c.failf(c.node, "%s needs a column here, as in %s(%s)", c.node.Text, c.node.Text, role)
		return nil
	}
	arg := c.columns[0]
	c.columns = c.columns[1:]
	return arg
}

// named returns the argument of that name, or nil.
func (c *call) named(key string) *node {
	if !slices.Contains(c.asked, key) {
		c.asked = append(c.asked, key)
	}
	for _, arg := range c.node.Args {
		if arg.Key != nil && arg.Key.Text == key {
			return arg
		}
	}
	return nil
}

// required is named for an argument that must be given.
func (c *call) required(key, example string) *node {
	arg := c.named(key)
	if arg == nil {
		c.failf(c.node, "%s needs %s=, as in %s=%s", c.node.Text, key, key, example)
	}
	return arg
}

// The methods below give the zero value for an argument that is nil.

func (c *call) value(arg *node) value {
	if arg == nil || c.err != nil {
		return value{}
	}
	v, err := c.evaluate(arg)
	c.fail(arg, err)
	return v
}

// values evaluates an argument that needs a number in every row.
func (c *call) values(arg *node) []float64 {
	if arg == nil || c.err != nil {
		return nil
	}
	numbers, err := c.numbers(arg)
	c.fail(arg, err)
	return numbers
}

// number evaluates arithmetic on constants, such as 0.5/0.31.
func (c *call) number(arg *node) float64 {
	if arg == nil {
		return 0
	}
	x := math.NaN()
	switch arg = arg.Bare(); {
	case arg.Kind == syntax.Number:
		x = arg.Value
	case arg.Is("+", "-", "*", "/", "^"):
		f, _ := arithmetic(arg.Text)
		x = f(c.number(arg.Args[0]), c.number(arg.Args[1]))
	case len(arg.Args) == 1 && arg.Kind != syntax.String:
		if f, ok := map[string]func(float64) float64{"-": negate, "log": math.Log, "exp": math.Exp, "sqrt": math.Sqrt}[arg.Text]; ok {
			x = f(c.number(arg.Args[0]))
		}
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		c.failf(arg, "a finite number should stand here")
		return 0
	}
	return x
}

func negate(x float64) float64 { return -x }

func (c *call) positive(arg *node) float64 {
	x := c.number(arg)
	if arg != nil && x <= 0 {
		c.failf(arg, "a number above zero should stand here")
	}
	return x
}

func (c *call) count(arg *node) int {
	x := c.positive(arg)
	if x != math.Trunc(x) || x > math.MaxInt32 {
		c.failf(arg, "a whole number of at most %d should stand here", math.MaxInt32)
		return 0
	}
	return int(x)
}

// numberOr evaluates an argument that is a number, or true or false. True is the default.
func (c *call) numberOr(arg *node, ifTrue, ifFalse float64) float64 {
	if arg == nil {
		return ifTrue
	}
	switch truth, ok := truthOf(arg); {
	case !ok:
		return c.number(arg)
	case truth:
		return ifTrue
	}
	return ifFalse
}

func truthOf(n *node) (truth, ok bool) {
	truth = n.Text == "true" || n.Text == "TRUE" || n.Text == "True"
	return truth, n.Kind == syntax.Name && (truth || n.Text == "false" || n.Text == "FALSE" || n.Text == "False")
}

func (c *call) flag(arg *node) bool {
	if arg == nil {
		return false
	}
	truth, ok := truthOf(arg)
	if !ok {
		c.failf(arg, "true or false should stand here")
	}
	return truth
}

// label returns a text in quotes, a word or a number as it is spelled.
func (c *call) label(arg *node) string {
	if arg == nil {
		return ""
	}
	if arg.Kind != syntax.String && arg.Kind != syntax.Name && arg.Kind != syntax.Number || arg.Text == "" {
		c.failf(arg, "a text in quotes should stand here")
	}
	return arg.Text
}

// choice returns the place of an argument's label among the choices, or -1.
func (c *call) choice(arg *node, choices ...string) int {
	k := slices.Index(choices, c.label(arg))
	if arg != nil && k < 0 {
		c.failf(arg, "%s cannot stand here: %s", arg, suggest.Mend(arg.Text, "choices", choices))
	}
	return k
}
