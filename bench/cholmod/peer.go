package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed peer/cholmod.c
var peerSource string

func buildPeer(directory string) (string, error) {
	program := filepath.Join(directory, "cholmod")
	compile := exec.Command("cc", "-O2", "-I/usr/include/suitesparse", "-x", "c", "-", "-o", program, "-lcholmod", "-lm")
	compile.Stdin = strings.NewReader(peerSource)
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the peer needs a C compiler, libsuitesparse-dev and libopenblas-dev: %w\n%s", err, output)
	}
	return program, nil
}

// peer is a running CHOLMOD that has analysed one matrix with one ordering.
type peer struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader

	analysis, nonzeros, operations float64
	logDet, peakBytes              float64
}

func startPeer(program, file, ordering string) (*peer, error) {
	p := &peer{command: exec.Command(program, file, ordering)}
	p.command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "OMP_THREAD_LIMIT=1")
	p.command.Stderr = os.Stderr
	output, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.input, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.output = bufio.NewReader(output)
	if _, err := fmt.Fscanln(p.output, &p.analysis, &p.nonzeros, &p.operations); err != nil {
		p.stop()
		return nil, fmt.Errorf("CHOLMOD's analysis with %s: %w", ordering, err)
	}
	return p, nil
}

// factorize returns the mean seconds of count factorisations.
func (p *peer) factorize(count int) (seconds float64, err error) {
	if _, err = fmt.Fprintln(p.input, count); err == nil {
		_, err = fmt.Fscanln(p.output, &seconds, &p.logDet, &p.peakBytes)
	}
	return seconds, err
}

func (p *peer) stop() {
	p.input.Close()
	p.command.Wait()
}
