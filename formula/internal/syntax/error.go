package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// Error is a mistake at a place in the text of a formula, a family or a prior.
type Error struct {
	Text       string // the whole text
	Start, End int    // the bytes of Text that are at fault
	Err        error
}

// Error gives the cause, and below it the text with the place marked.
func (e *Error) Error() string {
	const context = 60
	before, place, after := []rune(e.Text[:e.Start]), []rune(e.Text[e.Start:e.End]), []rune(e.Text[e.End:])
	if len(before) > context {
		before = append([]rune("…"), before[len(before)-context:]...)
	}
	if len(place) > 2*context {
		place, after = place[:2*context], []rune("…")
	}
	if len(after) > context {
		after = append(after[:context], '…')
	}
	line := strings.Map(func(r rune) rune { return max(r, ' ') }, string(before)+string(place)+string(after))
	return fmt.Sprintf("formula: %v\n    %s\n    %s%s", e.Err, line, strings.Repeat(" ", len(before)), strings.Repeat("^", max(1, len(place))))
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error of bad input at the node.
func (n *Node) Errorf(format string, args ...any) error { return n.Blame(fault.Input(format, args...)) }

// Blame places an error at the node, unless it is nil or has a place.
func (n *Node) Blame(err error) error {
	if placed := (*Error)(nil); err == nil || errors.As(err, &placed) {
		return err
	}
	return &Error{n.source, n.start, n.end, err}
}

// Head returns the name of a call as a node, so that an error can mark the name alone.
func (n *Node) Head() *Node {
	return &Node{Kind: Name, Text: n.Text, source: n.source, start: n.start, end: min(n.start+len(n.Text), n.end)}
}
