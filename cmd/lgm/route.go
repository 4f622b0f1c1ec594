package main

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

// saveGroups writes the fits that run passes to keep into one file. If none succeeds, an older file stays.
func saveGroups(path, column string, run func(keep func(key string, result groupResult, failure error) error) error) error {
	const brokenPipe = syscall.Signal(13) // SIGPIPE, which not every platform names
	signal.Ignore(brokenPipe)             // a closed pipe is then an error, after which the unfinished file is removed
	var some groupsFailed
	err := store.WriteFile(path, func(file io.Writer) error {
		batch := store.NewBatchWriter(file, column)
		err := run(func(key string, result groupResult, failure error) error {
			if failure != nil {
				return batch.AddFailure(key, errors.New(describe(failure)))
			}
			return batch.Add(key, result.saved)
		})
		if err != nil && (!errors.As(err, &some) || some.failed == some.all) {
			return fmt.Errorf("%w, and %s was not written", err, path)
		}
		return batch.Close()
	})
	if err == nil && some.failed > 0 {
		return some
	}
	return err
}

// predictByKey predicts each row of the file at path from the fit of its key. It returns store.ErrNotBatch,
// before it reads any row, unless saved names a batch.
func (r *predictRun) predictByKey(ctx context.Context, c console, saved, path string) error {
	if info, err := os.Stat(saved); err != nil || !info.Mode().IsRegular() {
		return store.ErrNotBatch // a pipe can be opened only once
	}
	file, err := os.Open(saved)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	batch, err := store.ReadBatch(ctx, file, size, r.load)
	if err != nil {
		return fmt.Errorf("%s: %w", saved, err)
	}
	data, err := r.input.read(ctx, c, path)
	if err != nil {
		return err
	}
	job := func(ctx context.Context, g table.Group, options lgm.Options) (groupResult, error) {
		fit, err := batch.Fit(ctx, g.Key)
		if err != nil {
			return groupResult{}, err
		}
		alone := *r
		if alone.question.options.Threads = options.Threads; r.question.draws > 0 {
			hash := fnv.New64a() // draws of different keys must be independent, or their sums would be too wide
			io.WriteString(hash, g.Key)
			alone.question.options.Seed ^= hash.Sum64()
		}
		return alone.predict(ctx, fit, g.Rows)
	}
	return groupRun{console: c, output: r.output, column: batch.Column(), job: job}.run(ctx, data, lgm.Options{Threads: r.question.options.Threads})
}
