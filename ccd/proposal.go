package ccd

import "math/rand/v2"

// proposal is a mixture bent by warps and then a shear, with further bumps that are not.
type proposal struct {
	shear      shear
	warps      []warp // nil for none
	bent       mixture
	plain      mixture
	plainShare float64
}

// add gives the proposal its plain bumps, if there are any.
func (p *proposal) add(plain mixture, share float64) {
	if plain != nil {
		p.plain, p.plainShare = plain, share
	}
}

// drawAt sets x to a draw from the bump that a uniform number picks.
func (p *proposal) drawAt(u float64, x []float64, rng *rand.Rand) {
	if u < p.plainShare {
		p.plain.drawAt(u/p.plainShare, x, rng)
		return
	}
	p.bent.drawAt((u-p.plainShare)/(1-p.plainShare), x, rng)
	for k, w := range p.warps {
		x[k], _, _ = w.at(x[k])
	}
	p.shear.slide(x, 1)
}

func (p *proposal) density(x []float64) float64 {
	var room [MaxDim]float64
	straight := room[:copy(room[:], x)]
	p.shear.slide(straight, -1)
	volume := p.unwarp(straight)
	return (1-p.plainShare)*p.bent.density(straight)/volume + p.plainShare*p.plain.density(x)
}

// addDensity adds scale times the density at each point of a sample to sums.
func (p *proposal) addDensity(s *Sample, scale float64, sums []float64) {
	straight, volumes, bent := p.shear.straighten(s), make([]float64, len(sums)), make([]float64, len(sums))
	for i := range volumes {
		volumes[i] = p.unwarp(straight.At(i))
	}
	p.bent.addDensity(straight, scale*(1-p.plainShare), bent)
	for i, density := range bent {
		sums[i] += density / volumes[i]
	}
	p.plain.addDensity(s, scale*p.plainShare, sums)
}

// unwarp undoes the warps, and returns their Jacobian.
func (p *proposal) unwarp(x []float64) (volume float64) {
	volume = 1
	for k, w := range p.warps {
		x[k] = w.inverse(x[k])
		_, slope, _ := w.at(x[k])
		volume *= slope
	}
	return volume
}

// fitProposal fits one of at most count bumps to a sample, with a shear in a direction unless that is nil.
func fitProposal(s *Sample, direction []float64, count int, rng *rand.Rand) *proposal {
	p := &proposal{shear: fitShear(s, direction)}
	straight := p.shear.straighten(s)
	p.warps = chartOf(straight).warps
	for i := range s.Weight {
		p.unwarp(straight.At(i))
	}
	p.bent = fitMixture(straight, count, rng)
	return p
}
