package formula

import (
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/fault"
)

// product is an interaction of variables, as their places in effects.variables in increasing order.
type product []int

func (p product) key() string {
	var key strings.Builder
	for _, variable := range p {
		key.WriteString(strconv.Itoa(variable) + ":")
	}
	return key.String()
}

// effects is the right side of a formula with its operators multiplied out, by the rules of Wilkinson and Rogers
// (1973) as R applies them.
type effects struct {
	intercept bool
	variables []*node
	products  []product // lower orders first
	special   []*node   // offsets and latent terms

	places map[string]int
	work   int
}

func expand(n *node) (*effects, error) {
	e := &effects{intercept: true, places: map[string]int{}}
	if err := e.add(n, true); err != nil {
		return nil, err
	}
	e.products = distinct(e.products)
	slices.SortStableFunc(e.products, func(a, b product) int { return len(a) - len(b) })
	return e, nil
}

func isSpecial(n *node) bool {
	_, latent := findTerm(n.Text)
	return n.Is("|", "||") || n.Kind == syntax.Call && (latent || n.Text == "offset")
}

// add adds a part of the outermost sum, or takes it away.
func (e *effects) add(n *node, plus bool) error {
	switch n = n.Bare(); {
	case n.Kind == syntax.Operator && (n.Text == "+" || n.Text == "-"):
		if len(n.Args) == 2 {
			if err := e.add(n.Args[0], plus); err != nil {
				return err
			}
		}
		return e.add(n.Args[len(n.Args)-1], plus == (n.Text == "+"))
	case n.Kind == syntax.Number && (n.Value == 0 || n.Value == 1):
		e.intercept = plus == (n.Value == 1)
		return nil
	case isSpecial(n) && plus:
		e.special = append(e.special, n)
		return nil
	}
	products, err := e.multiply(n)
	if err != nil {
		return err
	}
	if plus {
		e.products = append(e.products, products...)
		return nil
	}
	err = e.spend(n, len(e.products))
	e.products = without(e.products, products)
	return err
}

func (e *effects) multiply(n *node) ([]product, error) {
	switch n = n.Bare(); {
	case isSpecial(n):
		return nil, n.Errorf("this term can only be added: to weight a latent term by x, give it by=x")
	case n.Kind == syntax.Name && n.Text == ".":
		return nil, n.Errorf("a point does not stand for the other columns: name them")
	case n.Kind == syntax.Name || n.Kind == syntax.Call:
		place, known := e.places[n.String()]
		if !known {
			place = len(e.variables)
			e.places[n.String()], e.variables = place, append(e.variables, n)
		}
		return []product{{place}}, e.spend(n, 1)
	case n.Kind == syntax.String:
		return nil, n.Errorf("a column's name goes in backquotes: `%s`", n.Text)
	case n.Is("~"):
		return nil, n.Errorf("a formula has one ~")
	case !n.Is("+", "-", ":", "*", "/", "^"):
		return nil, n.Errorf("this is not a term: put arithmetic and comparisons within I(…)")
	}
	left, err := e.multiply(n.Args[0])
	if err != nil {
		return nil, err
	}
	if n.Is("^") {
		return e.power(n, left)
	}
	right, err := e.multiply(n.Args[1])
	if err != nil {
		return nil, err
	}
	var crossed []product
	switch n.Text {
	case "+":
		return append(left, right...), nil
	case "-":
		return without(left, right), e.spend(n, len(left))
	case ":":
		return e.cross(n, left, right)
	case "*":
		crossed, err = e.cross(n, left, right)
		left = append(left, right...)
	case "/":
		crossed, err = e.cross(n, []product{union(left...)}, right)
	}
	return distinct(append(left, crossed...)), err
}

func (e *effects) power(n *node, base []product) (products []product, err error) {
	order := n.Args[1]
	if len(base) == 1 || order.Kind != syntax.Number || order.Value < 1 || order.Value != float64(int(order.Value)) {
		return nil, n.Errorf("^ crosses a sum with itself, as in (a + b + c)^2: for a power, write I(%s)", n)
	}
	products = base
	for k := 1; k < min(int(order.Value), len(base)) && err == nil; k++ {
		products, err = e.cross(n, products, base)
	}
	return products, err
}

func (e *effects) cross(n *node, left, right []product) ([]product, error) {
	var products []product
	for _, a := range left {
		for _, b := range right {
			if err := e.spend(n, len(a)+len(b)); err != nil {
				return nil, err
			}
			products = append(products, union(a, b))
		}
	}
	if products = distinct(products); len(products) > MaxColumns {
		return nil, tooManyColumns(n, float64(len(products)))
	}
	return products, nil
}

// spend counts work, so that a short text cannot take long to multiply out.
func (e *effects) spend(n *node, work int) error {
	const most = 100 * MaxColumns
	if e.work += work; e.work > most {
		return n.Blame(&fault.LimitError{What: "or more factors of interactions", Need: float64(e.work), Limit: most})
	}
	return nil
}

func union(products ...product) product {
	all := slices.Concat(products...)
	slices.Sort(all)
	return slices.Compact(all)
}

func distinct(products []product) []product {
	seen := map[string]bool{}
	return slices.DeleteFunc(products, func(p product) bool {
		key := p.key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func without(products, removed []product) []product {
	gone := map[string]bool{}
	for _, p := range removed {
		gone[p.key()] = true
	}
	return slices.DeleteFunc(products, func(p product) bool { return gone[p.key()] })
}

// hasMargin tells whether an earlier product spans product k without the given variable.
// A factor then needs no column for its baseline.
func (e *effects) hasMargin(k, variable int) bool {
	return slices.ContainsFunc(e.products[:k], func(earlier product) bool {
		return !slices.ContainsFunc(e.products[k], func(other int) bool { return other != variable && !slices.Contains(earlier, other) })
	})
}
