package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/latentgo/latent/lgm"
)

const (
	progressDelay    = 300 * time.Millisecond // quicker work shows no bar
	progressInterval = 100 * time.Millisecond
	barWidth         = 24
)

// progressBar draws one line on a terminal. The progress-bar libraries link net/http or a terminal framework,
// whose start-up would be a large part of a small fit.
type progressBar struct {
	mutex    sync.Mutex
	terminal io.Writer // nil if standard error is not one
	next     time.Time
	drawn    int
}

func newProgressBar(c console) *progressBar {
	bar := &progressBar{next: time.Now().Add(progressDelay)}
	if isTerminal(c.err) {
		bar.terminal = c.err
	}
	return bar
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (b *progressBar) update(p lgm.Progress) {
	if b.terminal == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if time.Now().Before(b.next) {
		return
	}
	b.next = time.Now().Add(progressInterval)
	line := fmt.Sprintf("%.30s %d", p.Stage, p.Done)
	if p.Total > 0 {
		filled := barWidth * min(p.Done, p.Total) / p.Total
		line = fmt.Sprintf("%.30s [%-*s] %d/%d", p.Stage, barWidth, strings.Repeat("=", filled), p.Done, p.Total)
	}
	fmt.Fprintf(b.terminal, "\r%-*s", b.drawn, line)
	b.drawn = len(line)
}

// clear wipes the line, so that other output can follow.
func (b *progressBar) clear() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.drawn > 0 {
		fmt.Fprintf(b.terminal, "\r%*s\r", b.drawn, "")
		b.drawn = 0
	}
}
