package likelihood

import (
	"math"

	"github.com/latentgo/latent/prior"
)

// differencer evaluates a Custom family by central differences: seven points in η, and four in a hyperparameter.
type differencer struct {
	family  *Custom
	hypers  []float64
	steps   []float64      // on each hyperparameter's working scale
	shifted [][4][]float64 // the hyperparameters with one of them moved by hyperOffsets
}

var (
	hyperOffsets = [4]float64{-2, -1, 1, 2}
	hyperWeights = [4]float64{1.0 / 12, -8.0 / 12, 8.0 / 12, -1.0 / 12}
)

func newDifferencer(f *Custom) *differencer {
	n := len(f.Hypers)
	d := &differencer{f, make([]float64, n), make([]float64, n), make([][4][]float64, n)}
	for k, h := range f.Hypers {
		d.steps[k] = 3e-3
		if width := h.Prior.Quantile(0.75) - h.Prior.Quantile(0.25); h.Domain == prior.Real && width > 0 {
			d.steps[k] *= min(1, width)
		}
		for j := range hyperOffsets {
			d.shifted[k][j] = make([]float64, n)
		}
	}
	return d
}

func (d *differencer) SetHypers(working []float64) {
	d.family.natural(d.hypers, working)
	for k, h := range d.family.Hypers {
		for j, offset := range hyperOffsets {
			copy(d.shifted[k][j], d.hypers)
			d.shifted[k][j][k] = h.Domain.Natural(working[k] + offset*d.steps[k])
		}
	}
}

func (d *differencer) logProb(row int, eta float64, hypers []float64) float64 {
	if value := d.family.LogProb(row, d.family.Y[row], eta, hypers); !math.IsNaN(value) {
		return value
	}
	return math.Inf(-1)
}

// stencil returns the jet from seven points a step apart, and how far they are from a cubic, relative to its size.
// A step of 0 asks for the value alone.
func (d *differencer) stencil(row int, eta, step float64, hypers []float64) (j jet, roughness float64) {
	centre := d.logProb(row, eta, hypers)
	if step == 0 {
		return jet{Value: centre}, 0
	}
	var odd, even [4]float64
	for i := 1; i <= 3; i++ {
		above, below := d.logProb(row, eta+float64(i)*step, hypers), d.logProb(row, eta-float64(i)*step, hypers)
		odd[i], even[i] = above-below, (above-centre)+(below-centre)
	}
	first, second := (45*odd[1]-9*odd[2]+odd[3])/60, (270*even[1]-27*even[2]+2*even[3])/180
	third := (-13*odd[1] + 8*odd[2] - odd[3]) / 8
	fifth, sixth := (5*odd[1]-4*odd[2]+odd[3])/2, 15*even[1]-6*even[2]+even[3]
	excess := math.Abs(sixth) + math.Abs(fifth)/50 - 2e-14*math.Abs(centre)
	if math.IsNaN(excess) || math.IsInf(excess, 0) {
		return jet{Value: centre}, math.Inf(1)
	}
	j = jet{centre, first / step, second / step / step, third / step / step / step}
	return j, max(0, excess) / (math.Abs(second) + 10*math.Abs(third) + 1e-300)
}

// differentiate shortens the step until the log density looks smooth over it, and returns the best that it saw.
func (d *differencer) differentiate(row int, eta float64) (best jet, bestStep float64) {
	least, step := math.Inf(1), d.family.Unit/50
	for range 8 {
		j, roughness := d.stencil(row, eta, step, d.hypers)
		if roughness <= least {
			best, bestStep, least = j, step, roughness
		} else if least < 1e-3 { // rounding has taken over
			break
		}
		if least < 1e-6 {
			break
		}
		step /= 4
	}
	return best, bestStep
}

func (d *differencer) Eval(first int, eta []float64, out Batch) {
	for i, x := range eta[:min(len(eta), len(out.LogProb))] {
		var j jet
		switch row := first + i; {
		case math.IsNaN(d.family.Y[row]):
		case out.D1 == nil:
			j.Value = d.logProb(row, x, d.hypers)
		default:
			j, _ = d.differentiate(row, x)
		}
		out.put(i, j)
	}
}

func (d *differencer) EvalHyper(k, first int, eta []float64, out Batch) {
	for i, x := range eta[:min(len(eta), len(out.LogProb))] {
		var sum jet
		if row, step := first+i, 0.0; !math.IsNaN(d.family.Y[row]) {
			if out.D1 != nil {
				_, step = d.differentiate(row, x)
			}
			for j, weight := range hyperWeights {
				shifted, _ := d.stencil(row, x, step, d.shifted[k][j])
				sum = plus(sum, weight/d.steps[k], shifted)
			}
		}
		if math.IsNaN(sum.Value) {
			sum = jet{}
		}
		out.put(i, sum)
	}
}
