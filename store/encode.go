package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/wire"
	"github.com/latentgo/latent/lgm"
)

// Version is that of the format that this package writes, and the newest that it reads.
const Version = 1

// The magic has a high bit and both kinds of line end, so that a transfer as text spoils it.
const (
	magic      = "\x89LGM\r\n\x1a\n"
	headerSize = len(magic) + 4 + 8 + 4
)

// Options are those of reading a saved fit: its MemoryLimit, and any Fields of the user's own. See [lgm.RestoreOptions].
type Options = lgm.RestoreOptions

// preamble is what a saved fit holds besides its predictor.
type preamble struct {
	Coding  *formula.Coding
	Summary Summary
}

func checksum(body []byte) uint32 { return crc32.ChecksumIEEE(body) }

// Encode writes the fit. The same fit gives the same bytes.
func (f *Fit) Encode(w io.Writer) error {
	if f.Predictor == nil {
		return fault.Input("store: the fit has no Predictor: make it with New")
	}
	data, err := wire.AppendJSON(make([]byte, headerSize), preamble{f.Coding, f.Summary})
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	if data, err = f.Predictor.AppendBinary(data); err != nil {
		return err
	}
	seal(data)
	_, err = w.Write(data)
	return err
}

// seal fills in the header.
func seal(data []byte) {
	order, body := binary.LittleEndian, data[headerSize:]
	order.AppendUint32(order.AppendUint64(order.AppendUint32(append(data[:0], magic...), Version), uint64(len(body))), checksum(body))
}

// Decode reads one fit, and no byte past its end.
func Decode(ctx context.Context, r io.Reader, options Options) (*Fit, error) {
	limit := cmp.Or(options.MemoryLimit, lgm.DefaultMemoryLimit)
	body, err := readBody(ctx, r, limit)
	if err != nil {
		return nil, err
	}
	var p preamble
	pieces := wire.Reader{Rest: body}
	if pieces.JSON(&p, limit, "summary"); pieces.Err != nil {
		return nil, pieces.Err
	}
	predictor, err := lgm.RestorePredictor(ctx, pieces.Rest, options)
	if err != nil {
		return nil, err
	}
	if p.Coding != nil {
		p.Coding.MemoryLimit = options.MemoryLimit
	}
	return &Fit{predictor, p.Coding, p.Summary}, nil
}

var errCutShort = fault.Input("the saved fit is cut short: copy or save it again")

// readBody allocates only as bytes arrive, whatever the header claims.
func readBody(ctx context.Context, r io.Reader, limit int64) ([]byte, error) {
	var header [headerSize]byte
	n, err := io.ReadFull(r, header[:])
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	order, fields := binary.LittleEndian, header[len(magic):]
	version, size := order.Uint32(fields), order.Uint64(fields[4:])
	const copies = 4 // of the body in memory, once it is decoded and has its covariances
	switch seen := min(n, len(magic)); {
	case string(header[:seen]) == batchMagic:
		return nil, fault.Input("this is a batch of fits: read it with ReadBatch, or give lgm predict the file's own name")
	case string(header[:seen]) != magic[:seen]:
		return nil, fault.Input("this is not a saved fit: make one with lgm fit --save, or with package store")
	case n < headerSize:
		return nil, errCutShort
	case version > Version:
		return nil, fault.Input("the fit was saved in version %d of the format, and this program reads up to version %d: update it", version, Version)
	case version == 0:
		return nil, wire.Malformed("version")
	case size > uint64(max(limit, 0)/copies):
		return nil, &fault.LimitError{What: "bytes of memory", Need: copies * float64(size), Limit: float64(limit), Mend: "raise the memory limit, unless the file is damaged"}
	}
	var body bytes.Buffer
	for left := int64(size); left > 0; left = int64(size) - int64(body.Len()) {
		const piece = 4 << 20
		body.Grow(int(min(left, 64<<10)) + bytes.MinRead)
		if _, err := io.CopyN(&body, r, min(left, piece)); errors.Is(err, io.EOF) {
			return nil, errCutShort
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	if checksum(body.Bytes()) != order.Uint32(fields[12:]) {
		return nil, fault.Input("the saved fit is damaged, since its checksum does not match: copy or save it again")
	}
	return body.Bytes(), nil
}
