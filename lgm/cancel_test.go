package lgm_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/mesh"
)

// latticeField returns as many counts as a square mesh of that side has nodes.
func latticeField(side int) lgm.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	nodes := generate(side*side, func(k int) mesh.Point {
		return mesh.Point{X: float64(k%side) / float64(side-1), Y: float64(k/side) / float64(side-1)}
	})
	var triangles [][3]int
	for k := range side * (side - 1) {
		if k%side < side-1 {
			triangles = append(triangles, [3]int{k, k + 1, k + side + 1}, [3]int{k, k + side + 1, k + side})
		}
	}
	points := generate(side*side, func(int) mesh.Point { return mesh.Point{X: rng.Float64(), Y: rng.Float64()} })
	surface := generate(len(points), func(i int) float64 { return math.Sin(20*points[i].X) * math.Cos(30*points[i].Y) })
	return withIntercept(poissonCounts(rng, surface, 1), lgm.Term{Name: "field", Points: points, Field: gmrf.Matern{Mesh: orPanic(mesh.New(nodes, triangles))}})
}

// BenchmarkCancel reports the longest that a fit of 25,600 nodes takes to return, when cancelled at times all through it.
func BenchmarkCancel(b *testing.B) {
	model := latticeField(160)
	for _, engine := range briefEngines {
		b.Run(engine.String(), func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				for after := 5 * time.Millisecond; after < 3*time.Second; after += after / 2 {
					ctx, cancel := context.WithTimeout(b.Context(), after)
					deadline, _ := ctx.Deadline()
					_, err := lgm.Fit(ctx, model, lgm.Options{Engine: engine})
					if cancel(); !errors.Is(err, context.DeadlineExceeded) {
						break
					}
					longest = max(longest, time.Since(deadline))
				}
			}
			b.ReportMetric(longest.Seconds()*1000, "ms-to-return")
		})
	}
}
