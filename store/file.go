package store

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Save writes the fit to a file, as WriteFile does.
func (f *Fit) Save(path string) error { return WriteFile(path, f.Encode) }

// Load reads the fit in a file.
func Load(ctx context.Context, path string, options Options) (*Fit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	fit, err := Decode(ctx, file, options)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return fit, err
}

// WriteFile replaces a file in one step with what write writes: a reader sees the old file or the new, and a failure leaves
// the old. The new file is written beside the old, and takes its permissions. A link is followed.
func WriteFile(path string, write func(io.Writer) error) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, missing := os.Stat(path)
	mode := os.FileMode(0o666)
	if missing == nil {
		if mode = old.Mode().Perm(); !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file, and cannot be replaced", path)
		}
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".lgm-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: err.(*os.PathError).Err}
	}
	defer os.Remove(file.Name()) // it is no longer there after a success
	defer file.Close()
	out := bufio.NewWriterSize(file, 64<<10)
	if err := write(out); err != nil {
		return err
	}
	if missing == nil {
		err = file.Chmod(mode) // the umask may have narrowed it
	}
	if err := cmp.Or(err, out.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
