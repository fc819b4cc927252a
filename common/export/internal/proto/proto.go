// Package proto writes protobuf field by field, for exports too large to be built whole in memory.
package proto

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is protobuf in the making.
type Message []byte

// tag is binary.AppendUvarint rather than protowire.AppendTag because that is inlined, and folded for a constant.
func (m Message) tag(field protowire.Number, t protowire.Type) Message {
	return binary.AppendUvarint(m, uint64(field)<<3|uint64(t))
}

// Uint adds a varint.
func (m Message) Uint(field protowire.Number, n uint64) Message {
	return binary.AppendUvarint(m.tag(field, protowire.VarintType), n)
}

// Fixed adds 64 bits.
func (m Message) Fixed(field protowire.Number, n uint64) Message {
	return protowire.AppendFixed64(m.tag(field, protowire.Fixed64Type), n)
}

// Text replaces invalid UTF-8, which a protobuf string may not hold.
func (m Message) Text(field protowire.Number, s string) Message {
	if !utf8.ValidString(s) {
		s = string([]rune(s))
	}
	return protowire.AppendString(m.tag(field, protowire.BytesType), s)
}

// Open begins a nested message or a string, and returns what to give Close.
func (m Message) Open(field protowire.Number) (Message, int) {
	m = append(m.tag(field, protowire.BytesType), 0)
	return m, len(m)
}

// Close ends what Open began.
func (m Message) Close(at int) Message {
	if size := len(m) - at; size < 0x80 {
		m[at-1] = byte(size)
		return m
	}
	return m.closeLong(at)
}

func (m Message) closeLong(at int) Message {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(m)-at))
	m = slices.Grow(m, n)[:len(m)+n-1]
	copy(m[at+n-1:], m[at:])
	copy(m[at-1:], length[:n])
	return m
}

// Nested adds a message that is already whole.
func (m Message) Nested(field protowire.Number, inner Message) Message {
	return protowire.AppendBytes(m.tag(field, protowire.BytesType), inner)
}
