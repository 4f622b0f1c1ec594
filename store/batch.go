package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/wire"
	"github.com/latentgo/latent/lgm"
)

// A batch is its magic, the fits as Encode writes them, an index, and the index's length in 8 bytes. The index has the
// header of a fit, so it has a version and a checksum. It comes last, so that fits can be written as they finish.
const batchMagic = "\x89LGB\r\n\x1a\n"

// ErrNotBatch says that a file does not hold a batch. It may hold one fit.
var ErrNotBatch = errors.New("this is not a saved batch of fits")

type batchIndex struct {
	Column  string
	Entries []batchEntry
}

type batchEntry struct {
	Key     string
	Size    int64  `json:",omitempty"`
	Failure string `json:",omitempty"`

	offset int64
}

// BatchWriter writes many fits, each under a key, to one file. It holds only their keys in memory.
// After a write has failed, every call returns that error.
type BatchWriter struct {
	w     io.Writer
	index batchIndex
	keys  map[string]bool
	err   error
}

// NewBatchWriter starts a batch whose keys are the labels of the named column. To replace a file in one step,
// use it within WriteFile.
func NewBatchWriter(w io.Writer, column string) *BatchWriter {
	_, err := io.WriteString(w, batchMagic)
	return &BatchWriter{w: w, index: batchIndex{Column: column}, keys: map[string]bool{}, err: err}
}

// Add writes the fit of a key.
func (b *BatchWriter) Add(key string, fit *Fit) error {
	var encoded bytes.Buffer
	if err := fit.Encode(&encoded); err != nil {
		return err
	}
	return b.add(batchEntry{Key: key, Size: int64(encoded.Len())}, encoded.Bytes())
}

// AddFailure records why a key has no fit.
func (b *BatchWriter) AddFailure(key string, cause error) error {
	return b.add(batchEntry{Key: key, Failure: string([]rune(fmt.Sprint(cause)))}, nil) // as valid UTF-8
}

func (b *BatchWriter) add(entry batchEntry, encoded []byte) error {
	if b.keys[entry.Key] {
		return fault.Input("store: the key %q is in the batch already", entry.Key)
	}
	if b.err == nil {
		b.keys[entry.Key], b.index.Entries = true, append(b.index.Entries, entry)
		_, b.err = b.w.Write(encoded)
	}
	return b.err
}

// Close writes the index, without which the batch cannot be read. It does not close the underlying writer.
func (b *BatchWriter) Close() error {
	if b.err != nil {
		return b.err
	}
	index, err := wire.AppendJSON(make([]byte, headerSize), b.index)
	if err == nil {
		seal(index)
		_, err = b.w.Write(binary.LittleEndian.AppendUint64(index, uint64(len(index))))
	}
	b.err = os.ErrClosed
	return err
}

// Batch is a file of many fits, which it reads one at a time. It is safe for concurrent use.
type Batch struct {
	file    io.ReaderAt
	options Options
	index   batchIndex
	places  map[string]int
}

// ReadBatch reads the index of a batch of the given size in bytes. The file must stay open while the batch is used.
func ReadBatch(ctx context.Context, file io.ReaderAt, size int64, options Options) (*Batch, error) {
	var head, tail [8]byte
	if n, err := file.ReadAt(head[:], 0); n < len(head) && err != io.EOF {
		return nil, err
	} else if string(head[:]) != batchMagic {
		return nil, fault.Input("%w", ErrNotBatch)
	}
	end := size - int64(len(tail))
	if n, err := file.ReadAt(tail[:], max(end, 0)); n < len(tail) {
		return nil, err
	}
	start := end - int64(min(binary.LittleEndian.Uint64(tail[:]), math.MaxInt64))
	if start < int64(len(head)) || end-start < int64(headerSize) {
		return nil, errCutShort
	}
	if _, err := file.ReadAt(head[:], start); err != nil {
		return nil, err
	} else if string(head[:]) != magic {
		return nil, errCutShort
	}
	limit := cmp.Or(options.MemoryLimit, lgm.DefaultMemoryLimit)
	body, err := readBody(ctx, io.NewSectionReader(file, start, end-start), limit)
	if err != nil {
		return nil, err
	}
	b, pieces := &Batch{file: file, options: options, places: map[string]int{}}, wire.Reader{Rest: body}
	pieces.JSON(&b.index, limit, "index")
	offset := int64(len(batchMagic))
	for k := range b.index.Entries {
		entry := &b.index.Entries[k]
		pieces.Require(entry.Size >= 0 && entry.Size <= start-offset, "index")
		b.places[entry.Key], entry.offset = k, offset
		offset += entry.Size
	}
	if pieces.Require(offset == start, "index"); pieces.Err != nil {
		return nil, pieces.Err
	}
	return b, nil
}

// Column returns the name of the column whose labels are the keys.
func (b *Batch) Column() string { return b.index.Column }

// Keys returns the keys in the order in which they were added, those that failed too.
func (b *Batch) Keys() []string {
	keys := make([]string, len(b.index.Entries))
	for k, entry := range b.index.Entries {
		keys[k] = entry.Key
	}
	return keys
}

// Fit reads the fit of a key. For a key that is unknown, or whose fit failed, the error says so.
func (b *Batch) Fit(ctx context.Context, key string) (*Fit, error) {
	k, known := b.places[key]
	if !known {
		return nil, fault.Input("this key is not among the %d of the saved batch", len(b.places))
	}
	entry := b.index.Entries[k]
	if entry.Size == 0 {
		return nil, fault.Input("the fit of this key had failed: %s", entry.Failure)
	}
	return Decode(ctx, io.NewSectionReader(b.file, entry.offset, entry.Size), b.options)
}
