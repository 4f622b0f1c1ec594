// Command mesh times the building of meshes of about 100,000 nodes beside R's fmesher, with the same points and
// limits, on one core. It runs the Rscript that FMESHER_RSCRIPT names, or the one on PATH.
package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/latentgo/latent/mesh"
)

//go:embed fmesher.R
var script []byte

func main() {
	runtime.GOMAXPROCS(1)
	fmt.Printf("%8s %9s %9s %9s %14s %10s %7s\n", "points", "max edge", "nodes", "seconds", "fmesher nodes", "seconds", "ratio")
	for _, job := range []struct {
		points  int
		maxEdge float64
	}{{100, 0.0048}, {10_000, 0.005}, {62_000, 0.02}} {
		points := scatter(job.points)
		options := mesh.Options{MaxEdge: job.maxEdge, OuterEdge: 0.1, Extension: 0.2, Cutoff: 1e-4, MinAngle: 21, PointsAsNodes: true}
		start := time.Now()
		m, err := mesh.Build(context.Background(), points, options)
		if err != nil {
			log.Fatal(err)
		}
		seconds := time.Since(start).Seconds()
		peerNodes, peerSeconds, err := fmesher(points, options)
		if err != nil {
			log.Fatal("fmesher: ", err)
		}
		fmt.Printf("%8d %9g %9d %9.3f %14d %10.3f %7.1f\n", job.points, job.maxEdge, m.Len(), seconds, peerNodes, peerSeconds, peerSeconds/seconds)
	}
}

func scatter(n int) []mesh.Point {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([]mesh.Point, n)
	for i := range points {
		points[i] = mesh.Point{X: random.Float64(), Y: random.Float64()}
	}
	return points
}

func fmesher(points []mesh.Point, o mesh.Options) (nodes int, seconds float64, err error) {
	folder, err := os.MkdirTemp("", "mesh")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(folder)
	var table bytes.Buffer
	for _, p := range points {
		fmt.Fprintf(&table, "%v,%v\n", p.X, p.Y)
	}
	args := []string{filepath.Join(folder, "fmesher.R"), filepath.Join(folder, "points.csv")}
	if err := cmp.Or(os.WriteFile(args[0], script, 0o600), os.WriteFile(args[1], table.Bytes(), 0o600)); err != nil {
		return 0, 0, err
	}
	for _, limit := range []float64{o.MaxEdge, o.OuterEdge, o.Extension, o.Cutoff, o.MinAngle} {
		args = append(args, fmt.Sprint(limit))
	}
	command := exec.Command(cmp.Or(os.Getenv("FMESHER_RSCRIPT"), "Rscript"), args...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return 0, 0, err
	}
	_, err = fmt.Sscan(string(out), &nodes, &seconds)
	return nodes, seconds, err
}
