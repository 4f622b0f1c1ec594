package predict

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/marginal"
)

// law is the distribution of one row's value. It is valid until its worker takes the next row.
type law interface {
	summarize(quantiles []float64) (mean, sd float64)
	above(threshold float64) float64
	marginal() (marginal.Marginal, error)
}

// Summarize calls set, concurrently, with the mean and deviation of each row. It writes the rows' quantiles one after another.
func (q *Query) Summarize(ctx context.Context, probabilities, quantiles []float64, set func(row int, mean, sd float64)) error {
	return q.eachLaw(ctx, span{0, q.Rows}, probabilities, func(row int, l law) error {
		mean, sd := l.summarize(quantiles[row*len(probabilities):][:len(probabilities)])
		if math.IsNaN(mean) {
			return q.undefined(row)
		}
		set(row, mean, sd)
		return nil
	})
}

// Exceeds returns each row's probability of lying above the threshold.
func (q *Query) Exceeds(ctx context.Context, threshold float64) ([]float64, error) {
	above := make([]float64, q.Rows)
	return above, q.eachLaw(ctx, span{0, q.Rows}, nil, func(row int, l law) error {
		if above[row] = l.above(threshold); math.IsNaN(above[row]) {
			return q.undefined(row)
		}
		return nil
	})
}

// Marginal returns the distribution of one row.
func (q *Query) Marginal(ctx context.Context, row int) (m marginal.Marginal, err error) {
	err = q.eachLaw(ctx, span{row, row + 1}, nil, func(_ int, l law) (err error) {
		m, err = l.marginal()
		return err
	})
	return m, err
}

// heldValues bounds the numbers that a pass over rows holds at once.
const heldValues = 1 << 22

func (q *Query) eachLaw(ctx context.Context, rows span, probabilities []float64, visit func(row int, l law) error) error {
	if q.Field.Draws != nil {
		return q.eachSample(ctx, rows, func(row int, draws []float64) error { return visit(row, sampled{draws, probabilities}) })
	}
	batch := 256
	if q.Scale == Observation {
		batch = 8
	}
	readers := make([]*reader, parallel.Workers(q.Threads, (rows.len()+batch-1)/batch))
	step := min(heldValues/2/len(q.Field.Components), 1<<17)
	for first := rows.first; first < rows.last; first += step {
		m, err := q.moments(ctx, span{first, min(first+step, rows.last)})
		if err != nil {
			return err
		}
		err = parallel.For(ctx, len(readers), (m.len()+batch-1)/batch, func(worker, b int) error {
			if readers[worker] == nil {
				readers[worker] = q.newReader(m, probabilities)
			}
			for row := first + b*batch; row < min(first+(b+1)*batch, m.last); row++ {
				l, err := readers[worker].read(m, row)
				if err == nil {
					err = visit(row, l)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EachSample calls visit, concurrently, with all draws of each row, which it may change. It holds a bounded number of rows.
func (q *Query) EachSample(ctx context.Context, visit func(row int, draws []float64) error) error {
	return q.eachSample(ctx, span{0, q.Rows}, visit)
}

func (q *Query) eachSample(ctx context.Context, rows span, visit func(row int, draws []float64) error) error {
	count := q.Count()
	// Each pass draws all nodes anew, so it should have about as many rows.
	step := min(max(min(max(heldValues, count*q.Field.Nodes), 4*heldValues)/count, 1), rows.len())
	byDraw, rooms := make([]float64, step*count), make([][]float64, q.Workers())
	for first := rows.first; first < rows.last; first += step {
		own := span{first, min(first+step, rows.last)}
		err := q.sample(ctx, own, func(_, draw int, values []float64) error {
			copy(byDraw[draw*step:], values)
			return nil
		})
		if err != nil {
			return err
		}
		const line = 8 // rows that share their cache lines
		err = parallel.For(ctx, len(rooms), (own.len()+line-1)/line, func(worker, b int) error {
			n := min(line, own.len()-b*line)
			rooms[worker] = slices.Grow(rooms[worker], n*count)
			room := rooms[worker][:n*count]
			for draw := range count {
				for i, value := range byDraw[draw*step+b*line:][:n] {
					room[i*count+draw] = value
				}
			}
			for i := range n {
				if err := visit(first+b*line+i, room[i*count:][:count]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
