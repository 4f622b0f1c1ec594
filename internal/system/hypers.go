package system

import (
	"fmt"

	"github.com/latentgo/latent/prior"
)

// Hypers maps the free hyperparameters, which the engines move, to the working values of all of them,
// fixed ones included. Each block has its own and then its multipliers; the likelihood's come last.
type Hypers struct {
	All   []*prior.Transform
	Free  []int // the place in All of each that is not fixed
	Start []int // in All, of each block and then of the likelihood
}

func newHypers(blocks []Block, ofLikelihood []prior.Hyper) (*Hypers, error) {
	h := &Hypers{}
	var declared []prior.Hyper
	for b := range blocks {
		h.Start = append(h.Start, len(declared))
		declared = append(declared, blocks[b].Hypers...)
		for _, m := range blocks[b].Multipliers {
			declared = append(declared, m.Hyper)
		}
	}
	h.Start = append(h.Start, len(declared))
	for k, hyper := range append(declared, ofLikelihood...) {
		transform, err := prior.Bind(hyper)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", hyper.Name, err)
		}
		if _, fixed := transform.Fixed(); !fixed {
			h.Free = append(h.Free, k)
		}
		h.All = append(h.All, transform)
	}
	return h, nil
}

// Dim returns the number of free hyperparameters.
func (h *Hypers) Dim() int { return len(h.Free) }

// Working returns all working values at a point.
func (h *Hypers) Working(free []float64) []float64 {
	setting := h.NewSetting()
	setting.Set(free)
	return setting.Working
}

// Setting is a point in the space of the hyperparameters.
type Setting struct {
	Free     []float64
	Working  []float64
	LogPrior float64 // of Free

	hypers *Hypers
	points []prior.Point
}

// NewSetting returns a Setting that holds the fixed values.
func (h *Hypers) NewSetting() *Setting {
	s := &Setting{Free: make([]float64, h.Dim()), Working: make([]float64, len(h.All)), hypers: h, points: make([]prior.Point, h.Dim())}
	for k, transform := range h.All {
		s.Working[k], _ = transform.Fixed()
	}
	return s
}

// Set moves the setting.
func (s *Setting) Set(free []float64) {
	copy(s.Free, free)
	s.LogPrior = 0
	for j, k := range s.hypers.Free {
		s.points[j] = s.hypers.All[k].At(free[j])
		s.Working[k] = s.points[j].Working
		s.LogPrior += s.points[j].LogProb
	}
}

// OfLikelihood returns the likelihood's part of a vector with an element for each hyperparameter.
func (h *Hypers) OfLikelihood(all []float64) []float64 { return all[h.Start[len(h.Start)-1]:] }

// Chain turns the gradient of a function of the working values into that of the function plus LogPrior, in Free.
func (s *Setting) Chain(working, free []float64) {
	for j, k := range s.hypers.Free {
		free[j] = working[k]*s.points[j].Slope + s.points[j].Score
	}
}
