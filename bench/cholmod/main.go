// Command cholmod times package cholesky beside CHOLMOD, one thread each, on Linux.
//
//	go run ./cholmod [-run REGEXP] [-rounds N]
//
// It needs a C compiler and Debian's libsuitesparse-dev and libopenblas-dev. To hold both sides to
// AVX2, set GODEBUG=cpu.avx512f=off and OPENBLAS_CORETYPE=Haswell.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/latentgo/latent/internal/kernel"
)

func main() {
	log.SetFlags(0)
	names := flag.String("run", "", "time only the matrices whose names match")
	rounds := flag.Int("rounds", 3, "timings of which the best is kept")
	peak := flag.String("peak", "", "factorise this file and print the peak memory; the program calls itself so")
	flag.Parse()
	var err error
	if *peak != "" {
		err = printPeak(*peak)
	} else {
		err = compare(*names, *rounds)
	}
	if err != nil {
		log.Fatal(err)
	}
}

const legend = `Times are CPU milliseconds. CHOLMOD is taken at the better of AMD and METIS in each column,
except that its analysis is with METIS. Speeds are CHOLMOD's time over ours. Fill and memory are ours
over CHOLMOD's. The inverse is in factorisations. Two threads are against one, by the clock.
`

func compare(names string, rounds int) error {
	selected, err := regexp.Compile(names)
	if err != nil {
		return err
	}
	directory, err := os.MkdirTemp("", "cholmod")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	program, err := buildPeer(directory)
	if err != nil {
		return err
	}
	fmt.Printf("Kernels: %s. OPENBLAS_CORETYPE=%s.\n%s\n", kernel.Instructions(), os.Getenv("OPENBLAS_CORETYPE"), legend)
	fmt.Printf("%-21s %8s %9s %9s %6s %7s %5s %9s %6s %7s %9s %9s %7s %6s\n", "matrix", "rows",
		"factor", "CHOLMOD", "speed", "GFLOP/s", "fill", "analysis", "speed", "inverse", "solve", "2 threads", "peak MB", "memory")
	for _, s := range shapes {
		if !selected.MatchString(s.name) {
			continue
		}
		m, file := s.graph().Matrix(seeded()), filepath.Join(directory, "matrix")
		if err := writeMatrix(file, m); err != nil {
			return err
		}
		r, err := measure(m, program, file, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("%-21s %8d %9.4g %9.4g %6.2f %7.1f %5.2f %9.4g %6.2f %7.2f %9.3g %9.2f %7.0f %6.2f\n", s.name, m.Size(),
			1e3*r.factor, 1e3*r.peerFactor, r.peerFactor/r.factor, r.operations/r.factor/1e9, r.nonzeros/r.peerNonzeros,
			1e3*r.analysis, r.peerAnalysis/r.analysis, r.inverse/r.factor, 1e3*r.solve, r.twoThreads, r.peak/1e6, r.peak/r.peerPeak)
	}
	return nil
}
