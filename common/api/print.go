package api

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/gputrace/gputrace/common/text"
)

// Style is a way of writing values.
type Style bool

const (
	// Text reads like strace: `size=64, desc={flags=A|B}, phEvent=[0x1234]`.
	Text Style = false
	// JSON has numbers as numbers, and enums, flags, handles and addresses as strings.
	JSON Style = true
)

// AppendArgs appends the arguments, with commas between and no brackets round them. In Text, what a pointer leads to
// stands in place of its address. In JSON it is a further member, named with a leading "*"; only text takes the
// address's place.
func (c Call) AppendArgs(b []byte, style Style) []byte {
	p := printer{Call: c, b: b, style: style}
	for i := range c.Function.Params {
		p.named(i)
	}
	return p.b
}

// AppendNamedArg appends the part of [Call.AppendArgs] that the i-th argument makes, with the comma before it.
func (c *Call) AppendNamedArg(b []byte, i int, style Style) []byte {
	var p printer // A literal would be built and then copied, which stalls.
	p.Function, p.Words, p.Tail, p.b, p.style = c.Function, c.Words, c.Tail, b, style
	p.named(i)
	return p.b
}

// AppendArg appends the i-th argument alone, as Text.
func (c Call) AppendArg(b []byte, i int) []byte {
	p := printer{Call: c, b: b}
	p.argument(&c.Function.Params[i])
	return p.b
}

// AppendResult appends the result. That of a void function is nothing in Text, and null in JSON.
func (c Call) AppendResult(b []byte, style Style) []byte {
	if t := c.Function.Result; t.Kind != Void {
		p := printer{b: b, style: style}
		p.value(t.Shown(), bytesOf(c.Words[len(c.Words)-1:])[:t.Size])
		return p.b
	}
	if style == JSON {
		return append(b, "null"...)
	}
	return b
}

type printer struct {
	Call
	b     []byte
	style Style
	// within is the parameter whose struct is being written, if some of its members were followed.
	within *Param
}

func (p *printer) add(s string) { p.b = append(p.b, s...) }

func (p *printer) quote() {
	if p.style == JSON {
		p.b = append(p.b, '"')
	}
}

func (p *printer) comma(i int) {
	if i > 0 && p.style == JSON {
		p.add(",")
	} else if i > 0 {
		p.add(", ")
	}
}

func (p *printer) key(i int, prefix, name string) {
	p.comma(i)
	if p.style == JSON {
		p.b = append(append(append(append(p.b, '"'), prefix...), name...), `":`...)
	} else {
		p.b = append(append(append(p.b, prefix...), name...), '=')
	}
}

// pointee returns what was read through a parameter, or through one of its members.
func (p *printer) pointee(param *Param, member string) (*Pointee, captured) {
	if param == nil || !param.Followed {
		return nil, captured{}
	}
	for q, found := range p.captures {
		if q.param == param && found.bytes != nil && (q.Member == member || q.Member == "*" && member == "") {
			return q, found
		}
	}
	return nil, captured{}
}

func (p *printer) named(i int) {
	param := &p.Function.Params[i]
	p.key(i, "", param.Name)
	p.argument(param)
}

func (p *printer) argument(param *Param) {
	q, found := p.pointee(param, "")
	if q == nil || p.style == JSON && (q.Shape != String || q.Member != "") {
		p.value(param.Shown, bytesOf(p.Words[param.Word:])[:param.Type.Size])
		if q == nil {
			return
		}
		p.key(1, "*", param.Name)
	}
	p.content(q, found)
}

func (p *printer) content(q *Pointee, found captured) {
	elem := q.param.Type.Underlying().Elem.Shown()
	switch q.Shape {
	case String:
		p.text(found.bytes, found.cut)
	case Chain:
		p.list(len(found.bytes)/4, found.cut, func(i int) {
			tag := uint32(integer(found.bytes[4*i : 4*i+4]))
			p.constant(q.constant(tag), tag)
		})
	case Attribute:
		p.attribute(q.constant(uint32(p.Words[q.selector.Word])), found)
	case Bytes:
		p.blob(elem, found)
	default:
		if q.Count != "" {
			p.elements(elem, found)
		} else {
			p.within = q.param
			p.single(elem, found.bytes)
			p.within = nil
		}
	}
}

// single writes the one value behind a pointer, which Text marks with brackets unless it has some of its own.
func (p *printer) single(t *Type, b []byte) {
	bare := p.style == JSON || t.Kind == Struct || t.Kind == Union || t.Kind == Array
	if !bare {
		p.add("[")
	}
	p.value(t, b)
	if !bare {
		p.add("]")
	}
}

func (p *printer) attribute(c *Constant, found captured) {
	switch {
	case c == nil || c.HoldsType == nil:
		p.hex(found.bytes, found.cut)
	case c.HoldsType.Kind == Char, c.Holds == "const char*":
		p.text(found.bytes, found.cut)
	case c.LengthFrom != "":
		p.elements(c.HoldsType.Shown(), found)
	default:
		p.single(c.HoldsType.Shown(), found.bytes)
	}
}

// blob writes bytes whose size the program gave: a struct as far as they reach, or a number if they could be one.
func (p *printer) blob(t *Type, found captured) {
	switch size := len(found.bytes); {
	case t.Kind == Struct:
		p.value(t, found.bytes)
	case size == 1, size == 2, size == 4, size == 8:
		p.single(&Type{Kind: Handle}, found.bytes)
	default:
		p.hex(found.bytes, found.cut)
	}
}

func (p *printer) list(n int, cut bool, item func(i int)) {
	p.add("[")
	for i := range n {
		p.comma(i)
		item(i)
	}
	if cut {
		p.comma(n)
		p.quote()
		p.add("...")
		p.quote()
	}
	p.add("]")
}

func (p *printer) elements(t *Type, found captured) {
	size := max(t.Size, 1)
	p.list(len(found.bytes)/size, found.cut, func(i int) { p.value(t, found.bytes[i*size:(i+1)*size]) })
}

func (p *printer) text(b []byte, cut bool) {
	b, _, _ = bytes.Cut(b, []byte{0})
	s := string(b)
	if cut {
		s += "..."
	}
	if p.style == JSON {
		p.b = text.AppendJSON(p.b, s)
	} else {
		p.b = strconv.AppendQuote(p.b, s)
	}
}

func (p *printer) hex(b []byte, cut bool) {
	p.quote()
	p.b = hex.AppendEncode(p.b, b)
	if cut {
		p.add("...")
	}
	p.quote()
}

// value writes a type that has no alias left, from as many of its bytes as there are.
func (p *printer) value(t *Type, b []byte) {
	switch n := integer(b); t.Kind {
	case Uint:
		p.b = strconv.AppendUint(p.b, n, 10)
	case Int, Char:
		unused := 64 - 8*t.Size
		p.b = strconv.AppendInt(p.b, int64(n)<<unused>>unused, 10)
	case Bool:
		p.b = strconv.AppendBool(p.b, n != 0)
	case Float:
		p.float(n, 8*t.Size)
	case Enum:
		p.enum(t, uint32(n))
	case Array:
		p.array(t, b)
	case Struct:
		p.add("{")
		p.members(t, b, 0)
		p.add("}")
	case Union: // Nothing says which member holds.
		p.hex(b, false)
	default:
		if n == 0 && p.style == Text {
			p.add("NULL")
			return
		}
		p.quote()
		p.b = text.AppendHex(p.b, n)
		p.quote()
	}
}

func (p *printer) float(bits uint64, size int) {
	f := math.Float64frombits(bits)
	if size == 32 {
		f = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		p.quote()
		defer p.quote()
	}
	p.b = strconv.AppendFloat(p.b, f, 'g', -1, size)
}

func (p *printer) array(t *Type, b []byte) {
	switch {
	case t.Elem.Kind == Char && isText(b):
		p.text(b, false)
	case t.Elem.Kind == Char, t.Elem.Name == "uint8_t":
		p.hex(b, false)
	default:
		p.elements(t.Elem.Shown(), captured{bytes: b})
	}
}

// isText tells a name from the opaque bytes that some headers also declare as char.
func isText(b []byte) bool {
	b, _, ended := bytes.Cut(b, []byte{0})
	return ended && !bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' || r == '\uFFFD' })
}

// members writes the members that lie within b, after so many others, and returns the new count.
func (p *printer) members(t *Type, b []byte, written int) int {
	within := p.within
	p.within = nil
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Offset+f.Type.Size > len(b) {
			continue
		}
		own := b[f.Offset : f.Offset+f.Type.Size]
		if f.Name == "" {
			written = p.members(f.Type, own, written)
			continue
		}
		p.key(written, "", f.Name)
		written++
		if q, found := p.pointee(within, f.Name); q != nil && (q.Shape == String || q.Shape == Chain) {
			p.content(q, found)
		} else {
			p.value(f.Type.Shown(), own)
		}
	}
	return written
}

func (p *printer) constant(c *Constant, value uint32) {
	p.quote()
	if c != nil {
		p.add(c.Name)
	} else {
		p.b = text.AppendHex(p.b, uint64(value))
	}
	p.quote()
}

func (p *printer) enum(t *Type, value uint32) {
	c := t.ConstantOf(value)
	if c == nil && p.Function != nil {
		c = p.selected(t, value)
	}
	if c != nil || !t.Bits {
		p.constant(c, value)
		return
	}
	p.quote()
	separator := ""
	for _, flag := range t.Constants {
		if bits := uint32(flag.Value); bits != 0 && value&bits == bits {
			p.add(separator)
			p.add(flag.Name)
			value, separator = value&^bits, "|"
		}
	}
	if value != 0 {
		p.b = text.AppendHex(append(p.b, separator...), uint64(value))
	} else if separator == "" {
		p.add("0")
	}
	p.quote()
}

// selected names a value that a query takes from a further enum.
func (p *printer) selected(t *Type, value uint32) *Constant {
	for i := range p.Function.Pointees {
		if q := &p.Function.Pointees[i]; q.Shape == Attribute && q.selector.Shown == t {
			return q.constant(value)
		}
	}
	return nil
}
