// Package wire writes and reads the pieces of a saved fit: arrays of little-endian numbers, each after its length.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"

	"github.com/latentgo/latent/internal/fault"
)

// Malformed is the error of a file that is whole, but does not hold what it should.
func Malformed(what string) error {
	return fault.Input("the saved fit is malformed in its %s: fit and save the model again", what)
}

type number interface {
	byte | int32 | float32 | float64
}

// Append appends an array.
func Append[T number](dst []byte, values []T) []byte {
	dst, _ = binary.Append(binary.LittleEndian.AppendUint64(dst, uint64(len(values))), binary.LittleEndian, values) // cannot fail for numbers
	return dst
}

// AppendInts appends an array of integers of 32 bits.
func AppendInts(dst []byte, values []int) []byte {
	narrow := make([]int32, len(values))
	for i, value := range values {
		narrow[i] = int32(value)
	}
	return Append(dst, narrow)
}

// AppendJSON appends a value as an array of bytes.
func AppendJSON(dst []byte, value any) ([]byte, error) {
	text, err := json.Marshal(value)
	// The encoder puts this escape in place of bytes that are not UTF-8, after which a label would no longer match.
	if err == nil && bytes.Contains(bytes.ReplaceAll(text, []byte(`\\`), nil), []byte(`\ufffd`)) {
		err = fault.Input("a name or label is not UTF-8, and cannot be saved: convert it")
	}
	return Append(dst, text), err
}

// Reader takes arrays off the front of some bytes. After a failure it gives empty ones, and Err tells the first.
type Reader struct {
	Rest []byte
	Err  error
}

// Require notes a failure unless ok.
func (r *Reader) Require(ok bool, what string) {
	if !ok && r.Err == nil {
		r.Err = Malformed(what)
	}
}

// Bytes returns the next array of elements of that size, without copying.
func (r *Reader) Bytes(size int, what string) (array []byte) {
	if r.Require(len(r.Rest) >= 8 && binary.LittleEndian.Uint64(r.Rest) <= uint64((len(r.Rest)-8)/size), what); r.Err != nil {
		return nil
	}
	end := 8 + size*int(binary.LittleEndian.Uint64(r.Rest))
	array, r.Rest = r.Rest[8:end], r.Rest[end:]
	return array
}

// Read returns the next array, whose numbers must be finite. Unless want is negative, it must have that many.
func Read[T number](r *Reader, want int, what string) []T {
	size := binary.Size(T(0))
	array := r.Bytes(size, what)
	if r.Require(want < 0 || len(array) == want*size, what); r.Err != nil {
		return nil
	}
	values := make([]T, len(array)/size)
	_, err := binary.Decode(array, binary.LittleEndian, values)
	finite := err == nil
	for _, value := range values {
		finite = finite && math.Abs(float64(value)) <= math.MaxFloat64
	}
	r.Require(finite, what)
	return values
}

// ReadInts is like Read for what AppendInts wrote.
func ReadInts(r *Reader, want int, what string) []int {
	narrow := Read[int32](r, want, what)
	values := make([]int, len(narrow))
	for i, value := range narrow {
		values[i] = int(value)
	}
	return values
}

// JSON decodes what AppendJSON wrote, unless the value could take more than limit bytes.
func (r *Reader) JSON(value any, limit int64, what string) {
	const object, element = 1024, 96 // bounds on the bytes of each, with the room that a growing slice leaves
	text := r.Bytes(1, what)
	need := object*int64(bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("null"))) + element*int64(bytes.Count(text, []byte(",")))
	if r.Err == nil && need > limit {
		r.Err = &fault.LimitError{What: "bytes of memory", Need: float64(need), Limit: float64(limit), Mend: "raise the memory limit"}
	}
	r.Require(r.Err != nil || json.Unmarshal(text, value) == nil, what)
}
