package formula

import (
	"math"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// latent is a row of the table of terms.
type latent struct {
	name string
	make func(f *field) gmrf.Field
}

func terms() []latent {
	type g = gmrf.Field
	return []latent{
		{"iid", (*field).iid},
		{"ar1", func(f *field) g {
			step, calendar := f.timeSteps()
			return gmrf.AR1{Step: step, Calendar: calendar, Scale: f.sd(), MarginalScale: f.scalePrior("marginal_"), Rho: f.priorOf("rho")}
		}},
		{"ar", func(f *field) g {
			step, calendar := f.timeSteps()
			return gmrf.AR{Order: f.count(f.required("order", "2")), Step: step, Calendar: calendar,
				Scale: f.sd(), MarginalScale: f.scalePrior("marginal_"), PACF: f.priorOf("pacf")}
		}},
		{"ou", func(f *field) g { return gmrf.OU{Calendar: f.timeUnit(), Scale: f.sd(), Range: f.rangeOnLine()} }},
		{"rw1", func(f *field) g { return f.walk() }},
		{"rw2", func(f *field) g { return gmrf.RW2(f.walk()) }},
		{"seasonal", (*field).seasonal},
		{"besag", func(f *field) g { return gmrf.Besag{Graph: f.areas(), Scale: f.sd()} }},
		{"bym2", (*field).bym2},
		{"leroux", func(f *field) g { return gmrf.Leroux{Graph: f.areas(), Scale: f.sd(), Mixing: f.priorOf("lambda")} }},
		{"matern", (*field).matern},
	}
}

func findTerm(name string) (latent, bool) {
	for _, row := range terms() {
		if row.name == name {
			return row, true
		}
	}
	return latent{}, false
}

func (f *field) sd() prior.Prior { return f.scalePrior("") }

func (f *field) iid() gmrf.Field {
	arg := f.column("g")
	if arg != nil && arg.Bare().Is("||") {
		f.failf(arg, "write uncorrelated effects as (1 + x || g), or as iid(g) + iid(g, by=x, name=…)")
	}
	if arg == nil || !arg.Bare().Is("|") {
		return gmrf.IID{Levels: f.groups(arg), Scale: f.sd()}
	}
	covariates, err := f.varying(arg.Bare().Args[0])
	f.fail(arg, err)
	return f.slopes(covariates, arg.Bare().Args[1])
}

func (f *field) slopes(covariates []lgm.Covariate, group *node) gmrf.Field {
	levels := f.groups(group)
	if len(covariates) == 1 && covariates[0].Values == nil {
		return gmrf.IID{Levels: levels, Scale: f.sd()}
	}
	f.term.Slopes = covariates
	return gmrf.Slopes{Levels: levels, Scale: f.sd(), Cor: f.priorOf("cor")}
}

func (f *field) walk() gmrf.RW1 {
	walk := gmrf.RW1{Cyclic: f.flag(f.named("cyclic")), Knots: f.count(f.named("knots")), Scale: f.sd()}
	walk.Step, walk.Calendar = f.timeSteps()
	if walk.Period = f.period(f.named("period"), walk.Step, walk.Calendar); walk.Cyclic && walk.Period == 0 {
		walk.Period = float64(f.time.cycle)
	}
	if walk.Period > 0 && !walk.Cyclic && f.named("cyclic") != nil {
		f.failf(f.named("cyclic"), "period= makes the term cyclic: leave out one of the two")
	}
	return walk
}

func (f *field) seasonal() gmrf.Field {
	step, calendar := f.timeSteps()
	arg := f.required("period", "12")
	period := f.period(arg, step, calendar)
	if isFraction(period) || period > math.MaxInt32 {
		f.failf(arg, "this period is %.6g steps, and seasonal needs a whole number: use fourier, or rw2 with period=", period)
		return nil
	}
	return gmrf.Seasonal{Period: int(period), Step: step, Calendar: calendar, Scale: f.sd()}
}

func (f *field) bym2() gmrf.Field {
	field := gmrf.BYM2{Graph: f.areas(), Scale: f.sd()}
	phi := f.named("phi")
	if phi == nil || phi.Kind != syntax.Call || phi.Text != "pc_phi" { // that prior depends on the graph
		field.Mixing = f.prior(phi)
		return field
	}
	c := f.newCall(phi)
	u, a := c.number(c.column("u, a")), c.number(c.column("u, a"))
	if f.fail(phi, c.finish()); f.err == nil && f.learning {
		var err error
		field.Mixing, err = gmrf.PCMixing(f.ctx, field.Graph, u, a)
		f.fail(phi, err)
	}
	return field
}

func (f *field) matern() gmrf.Field {
	if len(f.columns) < 2 {
		return gmrf.Matern{Calendar: f.timeUnit(), Knots: f.count(f.named("knots")), Scale: f.sd(), Range: f.rangeOnLine()}
	}
	x, y := f.column("x, y"), f.column("x, y")
	points, err := mesh.Points(f.values(x), f.values(y))
	f.fail(x, err)
	f.index, f.term.Points = x, points
	return gmrf.Matern{Mesh: f.givenMesh(), MeshOptions: f.meshOptions(x, y), Scale: f.sd(), Range: f.priorOf("range")}
}

// rangeOnLine reads range=, where pc_range means the prior of one dimension unless it says otherwise.
func (f *field) rangeOnLine() prior.Prior {
	p := f.priorOf("range")
	if spec, ok := prior.Describe(p); ok && f.err == nil && spec.Name == "pc_range" && len(f.named("range").Args) == 2 {
		return prior.PCRange1D(spec.Args[0], spec.Args[1])
	}
	return p
}
