package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/testmatrix"
)

// result holds seconds, entries of L and bytes.
type result struct {
	analysis, factor, inverse, solve, nonzeros, operations, peak float64
	peerAnalysis, peerFactor, peerNonzeros, peerPeak             float64
	twoThreads                                                   float64 // the speed-up, by the clock
}

func cpuSeconds() float64 {
	var t unix.Timespec
	unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return float64(t.Nano()) / 1e9
}

func clockSeconds() float64 { return float64(time.Now().UnixMicro()) / 1e6 }

// stopwatch keeps the best times, and the first error.
type stopwatch struct{ err error }

// time lowers best to the mean time of count calls, if that is less.
func (s *stopwatch) time(best *float64, now func() float64, count int, call func() error) {
	start := now()
	for i := 0; i < count && s.err == nil; i++ {
		s.err = call()
	}
	lower(best, (now()-start)/float64(count))
}

func lower(best *float64, value float64) {
	if *best == 0 || value < *best {
		*best = value
	}
}

// measure takes turns between this library and CHOLMOD with each ordering, and keeps each one's best.
func measure(m testmatrix.Matrix, program, file string, rounds int) (r result, err error) {
	var peers []*peer
	for _, ordering := range []string{"amd", "metis"} {
		p, err := startPeer(program, file, ordering)
		if err != nil {
			return r, err
		}
		defer p.stop()
		peers = append(peers, p)
		lower(&r.peerNonzeros, p.nonzeros)
	}
	r.peerAnalysis = peers[1].analysis
	// An ordering with more than twice the other's operations is not going to be the faster.
	fewest := min(peers[0].operations, peers[1].operations)
	peers = slices.DeleteFunc(peers, func(p *peer) bool { return p.operations > 2*fewest && p.operations > 1e10 })

	var (
		watch    stopwatch
		symbolic *cholesky.Symbolic
		ctx      = context.Background()
	)
	runtime.GC()
	watch.time(&r.analysis, cpuSeconds, 1, func() (err error) {
		symbolic, err = cholesky.AnalyzePattern(ctx, cholesky.Pattern{ColumnStart: m.ColumnStart, Row: m.Row}, cholesky.Options{Threads: 1})
		return err
	})
	if watch.err != nil {
		return r, watch.err
	}
	r.nonzeros, r.operations = float64(symbolic.Nonzeros()), symbolic.Operations()
	factor, inverse, x := symbolic.NewFactor(), make([]float64, len(m.Row)), make([]float64, m.Size())
	factorize := func() error { return factor.FactorizeValues(ctx, m.Values) }
	count := 1 + int(2e8/(r.operations+300*r.nonzeros))
	// The first round touches fresh memory, on both sides, and so is never the best.
	for range rounds + 1 {
		watch.time(&r.factor, cpuSeconds, count, factorize)
		watch.time(&r.inverse, cpuSeconds, count, func() error { return factor.SelectedInverse(ctx, inverse) })
		watch.time(&r.solve, cpuSeconds, count, func() error {
			copy(x, m.Values)
			factor.Solve(x)
			return nil
		})
		for _, p := range peers {
			seconds, err := p.factorize(count)
			if err = errors.Join(err, watch.err); err != nil {
				return r, err
			}
			if !(math.Abs(p.logDet-factor.LogDet()) <= 1e-9*math.Abs(p.logDet)) {
				return r, fmt.Errorf("the log-determinant is %v, and CHOLMOD's is %v", factor.LogDet(), p.logDet)
			}
			lower(&r.peerFactor, seconds)
		}
	}
	for _, p := range peers {
		lower(&r.peerPeak, p.peakBytes)
	}
	var one, two float64
	for range rounds {
		for threads, best := range []*float64{&one, &two} {
			factor.SetThreads(threads + 1)
			watch.time(best, clockSeconds, count, factorize)
		}
	}
	r.twoThreads = one / two
	r.peak, err = peakBytes(file)
	return r, errors.Join(err, watch.err)
}
