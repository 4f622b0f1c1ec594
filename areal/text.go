package areal

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/latentgo/latent/internal/fault"
)

// readText returns all of r as UTF-8, following a byte order mark if there is one.
func readText(r io.Reader) ([]byte, error) {
	limited := &io.LimitedReader{R: r, N: MaxFileBytes + 1}
	text, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("areal: %w", err)
	}
	if limited.N == 0 {
		return nil, &fault.LimitError{What: "or more bytes of file", Need: MaxFileBytes + 1, Limit: MaxFileBytes}
	}
	return text, nil
}
