package store_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
)

func batchOfTwo(t testing.TB) (file []byte, first, last *store.Fit) {
	spec := formula.Spec{Formula: "y ~ 1"}
	first, last = fitOf(t, spec, lgm.Mode{}, rowsOf(0, 10)), fitOf(t, spec, lgm.Mode{}, rowsOf(10, 10))
	var buffer bytes.Buffer
	w := store.NewBatchWriter(&buffer, "shop")
	if err := errors.Join(w.Add("b", first), w.AddFailure("bad", errors.New("a cause \xff")), w.Add("a", last)); err != nil {
		t.Fatal(err)
	}
	if w.Add("a", first) == nil || w.Close() != nil || w.Add("c", first) == nil {
		t.Fatal("a key was added twice, or after the end")
	}
	return buffer.Bytes(), first, last
}

func readBatch(t *testing.T, file []byte) (*store.Batch, error) {
	return store.ReadBatch(t.Context(), bytes.NewReader(file), int64(len(file)), store.Options{MemoryLimit: 1 << 24})
}

func TestBatchFindsFitsByKey(t *testing.T) {
	file, first, last := batchOfTwo(t)
	batch := must(readBatch(t, file))
	if batch.Column() != "shop" || !slices.Equal(batch.Keys(), []string{"b", "bad", "a"}) {
		t.Errorf("got the keys %q of %s", batch.Keys(), batch.Column())
	}
	for key, want := range map[string]*store.Fit{"a": last, "b": first} {
		if !bytes.Equal(encode(must(batch.Fit(t.Context(), key))), encode(want)) {
			t.Errorf("%s has another fit", key)
		}
	}
	for key, message := range map[string]string{"bad": "a cause", "c": "not among"} {
		if _, err := batch.Fit(t.Context(), key); !errors.Is(err, lgm.ErrInput) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s gave %v", key, err)
		}
	}
	if _, err := readBatch(t, encode(first)); !errors.Is(err, store.ErrNotBatch) {
		t.Errorf("one fit gave %v", err)
	}
	if _, err := store.Decode(t.Context(), bytes.NewReader(file), store.Options{}); err == nil || !strings.Contains(err.Error(), "batch") {
		t.Errorf("a batch as one fit gave %v", err)
	}
}

func TestEveryCutAndChangeOfABatchIsNoticed(t *testing.T) {
	file, _, _ := batchOfTwo(t)
	for at := range file {
		if _, err := readBatch(t, file[:at]); !errors.Is(err, lgm.ErrInput) {
			t.Fatalf("a cut at %d of %d gave %v", at, len(file), err)
		}
		file[at] ^= 0x10
		batch, err := readBatch(t, file)
		for _, key := range []string{"b", "a"} {
			if err == nil {
				_, err = batch.Fit(t.Context(), key)
			}
		}
		if file[at] ^= 0x10; err == nil {
			t.Fatalf("a change at %d of %d was not noticed", at, len(file))
		}
	}
}
