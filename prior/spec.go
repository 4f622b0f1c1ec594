package prior

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// Spec is one of this package's priors as plain data, for saving and for parsing.
type Spec struct {
	Name        string    // as a formula writes it, such as "pc_cor0"
	Args        []float64 `json:",omitempty"`
	Option      string    `json:",omitempty"` // "positive=true" for pc_cor0, "dim=1" for pc_range, or empty
	OnPrecision bool      `json:",omitempty"` // the prior is wrapped in OnPrecision
}

// Describe returns the Spec of p, or false if p is not from this package.
func Describe(p Prior) (Spec, bool) {
	switch p := p.(type) {
	case onPrecision:
		spec, ok := Describe(p.Prior)
		spec.OnPrecision = true
		return spec, ok
	case interface{ spec() Spec }:
		return p.spec(), true
	}
	return Spec{}, false
}

type constructor struct {
	name, option string
	params       []string
	build        func(a, b float64) Prior
}

func constructors() []constructor {
	unary := func(f func(float64) Prior) func(a, b float64) Prior {
		return func(a, _ float64) Prior { return f(a) }
	}
	return []constructor{
		{"beta", "", []string{"a", "b"}, Beta},
		{"exponential", "", []string{"rate"}, unary(Exponential)},
		{"fixed", "", []string{"value"}, unary(Fixed)},
		{"flat", "", nil, func(_, _ float64) Prior { return Flat() }},
		{"gamma", "", []string{"shape", "rate"}, Gamma},
		{"half_normal", "", []string{"s"}, unary(HalfNormal)},
		{"half_t", "", []string{"df", "s"}, HalfT},
		{"lkj", "", []string{"eta"}, unary(LKJ)},
		{"lognormal", "", []string{"m", "s"}, LogNormal},
		{"normal", "", []string{"m", "s"}, Normal},
		{"pc_cor0", "", []string{"u", "a"}, PCCor},
		{"pc_cor0", optionPositive, []string{"u", "a"}, PCPositiveCor},
		{"pc_cor1", "", []string{"u", "a"}, PCCorNearOne},
		{"pc_prec", "", []string{"u", "a"}, PCPrecision},
		{"pc_range", "", []string{"r", "p"}, PCRange},
		{"pc_range", optionLine, []string{"r", "p"}, PCRange1D},
		{"uniform", "", []string{"lo", "hi"}, Uniform},
	}
}

// Names lists the names that a Spec can have.
func Names() []string {
	var names []string
	for _, c := range constructors() {
		names = append(names, c.name)
	}
	return slices.Compact(names)
}

// Prior builds the prior and checks its arguments.
func (s Spec) Prior() (Prior, error) {
	for _, c := range constructors() {
		if c.name != s.Name || c.option != s.Option {
			continue
		}
		if len(s.Args) != len(c.params) {
			return nil, fault.Input("prior %v: write it as %s(%s)", s, c.name, strings.Join(c.params, ", "))
		}
		var args [2]float64
		copy(args[:], s.Args)
		p := c.build(args[0], args[1])
		if s.OnPrecision {
			p = OnPrecision(p)
		}
		return p, Check(p)
	}
	return nil, fault.Input("there is no prior %v; there are %s", s, strings.Join(Names(), ", "))
}

// String returns the prior as a formula writes it, with its arguments at full precision.
func (s Spec) String() string { return s.format(-1) }

func (s Spec) format(digits int) string {
	var args []string
	for _, v := range s.Args {
		args = append(args, strconv.FormatFloat(v, 'g', digits, 64))
	}
	if s.Option != "" {
		args = append(args, s.Option)
	}
	if len(args) == 0 {
		return s.Name
	}
	return fmt.Sprintf("%s(%s)", s.Name, strings.Join(args, ", "))
}

// spelling is the part that every built-in prior embeds. It has no slice, so that priors can be compared.
type spelling struct {
	name, option string
	count        int
	args         [2]float64
}

func spell(name string, args ...float64) spelling {
	s := spelling{name: name}
	s.count = copy(s.args[:], args)
	return s
}

func (s spelling) with(option string) spelling {
	s.option = option
	return s
}

func (s spelling) spec() Spec { return Spec{Name: s.name, Option: s.option, Args: s.args[:s.count]} }

func (s spelling) String() string { return s.spec().format(6) }

// invalid is what a constructor returns for bad arguments.
type invalid struct {
	spelling
	reason string
}

func (invalid) LogProb(float64) float64   { return math.NaN() }
func (invalid) Score(float64) float64     { return math.NaN() }
func (invalid) Quantile(float64) float64  { return math.NaN() }
func (invalid) Support() (lo, hi float64) { return math.NaN(), math.NaN() }

// Check reports a prior that is nil or was made with bad arguments.
func Check(p Prior) error {
	switch p := p.(type) {
	case nil:
		return fault.Input("the prior is nil")
	case onPrecision:
		return Check(p.Prior)
	case invalid:
		return fault.Input("prior %v: %s", p, p.reason)
	}
	return nil
}
