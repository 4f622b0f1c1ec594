package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/testmatrix"
)

// writeMatrix writes the size, the number of entries, and the three arrays, with 32-bit indices.
func writeMatrix(path string, m testmatrix.Matrix) error {
	head := []int32{int32(m.Size()), int32(len(m.Row))}
	for _, start := range m.ColumnStart {
		head = append(head, int32(start))
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	write := func(data any) error { return binary.Write(file, binary.NativeEndian, data) }
	return errors.Join(write(head), write(m.Row), write(m.Values), file.Close())
}

// readSlice reads in small parts, so that no buffer adds to the peak.
func readSlice[T int32 | float64](from io.Reader, n int32, err *error) []T {
	values := make([]T, n)
	for part := range slices.Chunk(values, 1<<12) {
		*err = errors.Join(*err, binary.Read(from, binary.NativeEndian, part))
	}
	return values
}

// peakBytes runs this program again to factorise a file, and returns its peak resident memory.
func peakBytes(file string) (bytes float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	output, err := exec.Command(self, "-peak", file).Output()
	if err != nil {
		return 0, err
	}
	_, err = fmt.Sscan(string(output), &bytes)
	return 1024 * bytes, err
}

// printPeak does what the peer does with a file, and prints the kilobytes that it took.
func printPeak(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	size := readSlice[int32](reader, 2, &err)
	p := cholesky.Pattern{ColumnStart: make([]int, size[0]+1)}
	for j, start := range readSlice[int32](reader, size[0]+1, &err) {
		p.ColumnStart[j] = int(start)
	}
	p.Row = readSlice[int32](reader, size[1], &err)
	values := readSlice[float64](reader, size[1], &err)
	if err != nil {
		return err
	}
	symbolic, err := cholesky.AnalyzePattern(context.Background(), p, cholesky.Options{Threads: 1})
	if err != nil {
		return err
	}
	factor := symbolic.NewFactor()
	for range 2 {
		if err := factor.FactorizeValues(context.Background(), values); err != nil {
			return err
		}
	}
	status, err := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Println(peak)
	return err
}
