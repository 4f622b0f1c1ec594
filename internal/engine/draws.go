package engine

import "github.com/latentgo/latent/internal/system"

// Draws holds draws of the latent nodes, as differences from a centre in single precision.
type Draws struct {
	Center []float64
	// Thin is how many draws of the Result's Chains there are for each one here. Draw i belongs to their draw i·Thin.
	Thin   int
	Chains [][]float32 // each has one draw after another
}

// Len returns the number of draws in each chain.
func (d *Draws) Len() int { return len(d.Chains[0]) / len(d.Center) }

// At returns the differences of one draw.
func (d *Draws) At(chain, i int) []float32 { return d.Chains[chain][i*len(d.Center):][:len(d.Center)] }

// Trace returns the draws of a reported value, chain by chain. It uses the room of an earlier trace if given one.
func (d *Draws) Trace(s *system.System, value int, room [][]float64) [][]float64 {
	if room == nil {
		for range d.Chains {
			room = append(room, make([]float64, d.Len()))
		}
	}
	for _, trace := range room {
		clear(trace)
	}
	s.Value(value, func(node int, weight float64) {
		for c, trace := range room {
			for i := range trace {
				trace[i] += weight * (d.Center[node] + float64(d.Chains[c][i*len(d.Center)+node]))
			}
		}
	})
	return room
}
