// Package arguments speeds up the writing of calls. Most values are what they were in the function's last call, and
// what was written for them is then copied.
package arguments

import (
	"slices"

	"github.com/gputrace/gputrace/common/api"
)

// Writer appends the arguments and results of calls, in the form that its two functions give. It is for one goroutine.
type Writer struct {
	// Param appends the i-th argument.
	Param func(b []byte, c *api.Call, i int) []byte
	// Result appends the result.
	Result func(b []byte, c *api.Call) []byte

	byID [api.MaxID + 1]*function
}

// NewJSON returns a writer whose arguments are those of [api.Call.AppendArgs] in JSON, and whose results have a style.
func NewJSON(results api.Style) *Writer {
	return &Writer{
		Param:  func(b []byte, c *api.Call, i int) []byte { return c.AppendNamedArg(b, i, api.JSON) },
		Result: func(b []byte, c *api.Call) []byte { return c.AppendResult(b, results) },
	}
}

type function struct {
	of     *api.Function
	params []param
	result written
	tail   []uint64
}

type param struct {
	written
	at int // The index of its word.
	// followed is set if the recorder reads through it, and selected if another argument says what it has read.
	followed, selected, wide bool
}

type written struct {
	valid bool
	word  uint64
	bytes []byte
}

func (w *Writer) function(of *api.Function) *function {
	f := w.byID[of.ID]
	if f != nil && f.of == of {
		return f
	}
	f = &function{of: of, params: make([]param, len(of.Params))}
	for i, p := range of.Params {
		to := &f.params[i]
		to.at, to.wide, to.followed = p.Word, p.Type.Size > 8, p.Followed
		to.selected = slices.ContainsFunc(of.Pointees, func(q api.Pointee) bool { return q.Param == p.Name && q.Shape == api.Attribute })
	}
	w.byID[of.ID] = f
	return f
}

// AppendParams appends what Param gives for each argument.
func (w *Writer) AppendParams(b []byte, c *api.Call) []byte {
	f := w.function(c.Function)
	newTail := !slices.Equal(f.tail, c.Tail)
	if newTail {
		f.tail = append(f.tail[:0], c.Tail...)
	}
	for i := range f.params {
		p := &f.params[i]
		word := c.Words[p.at]
		if !p.valid || p.word != word || p.wide || p.selected || p.followed && newTail {
			p.valid, p.word, p.bytes = true, word, w.Param(p.bytes[:0], c, i)
		}
		b = append(b, p.bytes...)
	}
	return b
}

// ResultOf returns what Result gives. It is valid until the next call.
func (w *Writer) ResultOf(c *api.Call) []byte {
	r := &w.function(c.Function).result
	if word := c.Result(); !r.valid || r.word != word {
		r.valid, r.word, r.bytes = true, word, w.Result(r.bytes[:0], c)
	}
	return r.bytes
}
