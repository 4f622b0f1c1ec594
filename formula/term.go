package formula

import (
	"cmp"
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
)

// addSpecial adds an offset or a latent term to the model.
func (b *builder) addSpecial(n *node) error {
	switch {
	case n.Kind != syntax.Call:
		return b.addShorthand(n)
	case n.Text == "offset" && b.predict.WithoutOffset:
		return nil
	case n.Text == "offset":
		return b.addOffset(n)
	}
	f := b.readField(n)
	f.term.Name = f.label(f.named("name"))
	f.term.By = f.values(f.named("by"))
	f.term.SumToZero = f.flag(f.named("sum_to_zero"))
	f.term.Group = f.group(f.named("group"))
	f.term.Replicate = spell(f.levels(f.named("replicate")))
	return f.add()
}

func (b *builder) addOffset(n *node) error {
	c := b.newCall(n)
	offset := c.values(c.column("log(exposure)"))
	if err := c.finish(); err != nil {
		return err
	}
	for i, earlier := range b.model.Offset {
		offset[i] += earlier
	}
	b.model.Offset = offset
	return nil
}

// readField reads the field and the locations of a call that is in the table of terms.
func (b *builder) readField(n *node) *field {
	row, _ := findTerm(n.Text)
	f := &field{call: b.newCall(n)}
	f.fail(n, b.reserve(n, 4)) // its locations, weights and labels
	if field := row.make(f); b.learning {
		f.term.Field = field
	}
	return f
}

// group reads the second field of a separable term.
func (f *field) group(arg *node) *lgm.Group {
	if arg == nil {
		return nil
	}
	if _, known := findTerm(arg.Text); !known || arg.Kind != syntax.Call {
		f.failf(arg, "a term should stand here, as in group=ar1(year): for independent copies write replicate=")
		return nil
	}
	outer := f.readField(arg)
	if outer.term.Slopes != nil {
		f.failf(arg, "slopes cannot be a group: put them in the term itself")
	}
	f.fail(arg, outer.finish())
	t := outer.term
	return &lgm.Group{Field: t.Field, Index: t.Index, Labels: t.Labels, Values: t.Values, Dates: t.Dates, Points: t.Points}
}

// add names the term, unless it has a name, and adds it to the model.
func (f *field) add() error {
	if f.index != nil {
		f.term.Name = cmp.Or(f.term.Name, nameOf(f.index))
	}
	if slices.Contains(f.predict.Without, f.term.Name) {
		f.names = append(f.names, f.term.Name)
		return nil
	}
	if err := f.finish(); err != nil {
		return err
	}
	if len(f.model.Terms) == MaxTerms {
		return f.node.Blame(&fault.LimitError{What: "or more latent terms", Need: MaxTerms + 1, Limit: MaxTerms})
	}
	if f.hasTerm(f.term.Name) {
		return f.node.Errorf(`two terms are called %q: give one another name with name=, as in iid(%s, name="noise")`, f.term.Name, f.index)
	}
	f.names = append(f.names, f.term.Name)
	if f.model.Terms = append(f.model.Terms, f.term); f.shapes != nil {
		f.maps[f.term.Name] = f.shapes
	}
	return nil
}

func (b *builder) hasTerm(name string) bool { return slices.Contains(b.names, name) }

func nameOf(n *node) string {
	if n = n.Bare(); n.Kind == syntax.Name {
		return n.Text
	}
	return n.String()
}

// addShorthand adds lme4's (1 + x | g), (1 + x || g) or (1 | a/b).
func (b *builder) addShorthand(n *node) error {
	if n.Args[0].Is("|", "||") || n.Args[1].Is("+") {
		return n.Errorf("put each random effect in brackets of its own, as in y ~ x + (1 | g)")
	}
	covariates, err := b.varying(n.Args[0])
	if err != nil {
		return err
	}
	sets := [][]lgm.Covariate{covariates}
	if n.Is("||") {
		sets = slices.Collect(slices.Chunk(covariates, 1))
	}
	for _, group := range nestings(n.Args[1].Bare()) {
		for _, set := range sets {
			f := &field{call: &call{builder: b, node: n}}
			f.fail(n, b.reserve(n, 2))
			field := f.slopes(set, group)
			if slope := set[0]; len(set) == 1 && slope.Values != nil && (n.Is("||") || b.hasTerm(nameOf(group))) {
				field = gmrf.IID{Levels: field.(gmrf.Slopes).Levels}
				f.term.Name, f.term.By, f.term.Slopes = nameOf(group)+"."+slope.Name, slope.Values, nil
			}
			if b.learning {
				f.term.Field = field
			}
			if err := f.add(); err != nil {
				return err
			}
		}
	}
	return nil
}

// nestings turns a/b/c into a, a:b and a:b:c.
func nestings(n *node) []*node {
	if !n.Is("/") {
		return []*node{n}
	}
	outer := nestings(n.Args[0].Bare())
	crossed := *n
	crossed.Text, crossed.Args = ":", []*node{outer[len(outer)-1], n.Args[1]}
	return append(outer, &crossed)
}
