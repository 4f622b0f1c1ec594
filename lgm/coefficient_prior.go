package lgm

import (
	"fmt"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// The standard deviations of default priors, in units of the linear predictor.
const (
	coefficientWidth = 2.5
	interceptWidth   = 5
)

// normalForm says that coefficient j plus Σ others[k]·coefficient k is normal. An infinite sd is flat.
type normalForm struct {
	mean, sd float64
	others   []float64 // nil is none
	remark   string
}

func (f normalForm) String() string {
	if math.IsInf(f.sd, 1) {
		return prior.Flat().String()
	}
	return fmt.Sprintf("normal(%.4g, %.4g)%s", f.mean, f.sd, f.remark)
}

func coefficientForms(columns []fixedColumn, groups []interceptGroup, data *responses) ([]normalForm, error) {
	forms, unit := make([]normalForm, len(columns)), data.unit(nil)
	anchored := data.hasIntercept(nil)
	for j, col := range columns {
		var normal bool
		switch f := &forms[j]; {
		case col.Prior == nil:
			unit, anchored, spread := unit, anchored, col.summary.Size()
			if col.Rows != nil {
				unit, anchored = data.unit(col.Rows), data.hasIntercept(col.Rows)
			}
			if anchored {
				spread = col.summary.Spread()
			}
			f.sd = coefficientWidth * unit / spread
		case prior.IsFlat(col.Prior):
			f.sd = math.Inf(1)
			continue
		default:
			if err := prior.Check(col.Prior); err != nil {
				return nil, fault.Input("lgm: covariate %q: %w", col.Name, err)
			}
			if f.mean, f.sd, normal = prior.AsNormal(col.Prior); !normal {
				return nil, fault.Input("lgm: covariate %q: its prior is %v, and must be normal or flat", col.Name, col.Prior)
			}
		}
		if sd := forms[j].sd; !(sd > 1e-150 && sd < 1e150) {
			return nil, fault.Input("lgm: covariate %q: its prior has the standard deviation %g: change the column's unit", col.Name, sd)
		}
	}
	if len(groups) == 1 && groups[0].rows == nil {
		separateCollinear(forms, columns, data)
	}
	for _, g := range groups {
		level, sd := data.level(g.rows), max(interceptWidth*data.unit(g.rows), data.LevelSpread(g.rows))
		for k, means := range g.columnMeans(columns, data) {
			form := normalForm{mean: level, sd: sd, others: means}
			if slices.ContainsFunc(means, func(mean float64) bool { return mean != 0 }) {
				form.remark = " at the covariates' means"
			}
			if j := g.members[k]; columns[j].Prior == nil {
				forms[j] = form
			}
		}
	}
	return forms, nil
}
