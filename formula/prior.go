package formula

import (
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/prior"
)

// prior reads an argument as a prior. The priors and their names are those of prior.Spec.
func (c *call) prior(arg *node) prior.Prior {
	if arg == nil {
		return nil
	}
	if arg.Kind != syntax.Call && arg.Kind != syntax.Name {
		c.failf(arg, "a prior should stand here, such as normal(0, 1): to hold a parameter at a value, write fixed(%s)", arg)
		return nil
	}
	if !slices.Contains(prior.Names(), arg.Text) {
		c.failf(arg.Head(), "there is no prior %q: %s", arg.Text, suggest.Mend(arg.Text, "priors", prior.Names()))
		return nil
	}
	inner := c.newCall(arg)
	spec := prior.Spec{Name: arg.Text}
	for len(inner.columns) > 0 {
		spec.Args = append(spec.Args, inner.number(inner.column("")))
	}
	switch {
	case spec.Name == "pc_cor0" && inner.flag(inner.named("positive")):
		spec.Option = "positive=true"
	case spec.Name == "pc_range" && inner.choice(inner.named("dim"), "1", "2") == 0:
		spec.Option = "dim=1"
	}
	p, err := spec.Prior()
	c.fail(arg, inner.finish())
	c.fail(arg, err)
	return p
}

func (c *call) priorOf(key string) prior.Prior { return c.prior(c.named(key)) }

// scalePrior reads the prior of a scale, which is given as sd= or as prec=, after a prefix.
func (c *call) scalePrior(prefix string) prior.Prior {
	sd, precision := c.named(prefix+"sd"), c.named(prefix+"prec")
	if precision == nil {
		return c.prior(sd)
	}
	if sd != nil {
		c.failf(precision.Key, "%ssd= and %sprec= are the same parameter: give one", prefix, prefix)
	}
	p := c.prior(precision)
	if p == nil || prior.IsOnPrecision(p) {
		return p
	}
	return prior.OnPrecision(p)
}
