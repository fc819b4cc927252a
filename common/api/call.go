package api

import (
	"encoding/binary"
	"unsafe"
)

// Call holds the values of one call, as the recorder wrote them. Its methods bear any content in Tail.
type Call struct {
	Function *Function
	// Words has the arguments and then the result; its length is Function.Words.
	Words []uint64
	// Tail has what was read through pointers.
	Tail []uint64
}

// Result returns the call's result.
func (c Call) Result() uint64 { return c.Words[len(c.Words)-1] }

// Failed reports whether the call returned an error.
func (c Call) Failed() bool { return c.Function.Failed(c.Result()) }

// Arg returns an integer, handle or pointer argument by its name in the header, and whether there is one.
func (c Call) Arg(name string) (uint64, bool) {
	if p := c.Function.Param(name); p != nil {
		return c.Words[p.Word], true
	}
	return 0, false
}

// Pointee returns the bytes that were read through an argument, or through a member of the struct that it points to
// if member is not "". It returns nil if none were.
func (c Call) Pointee(param, member string) []byte {
	for p, found := range c.captures {
		if p.Param == param && (p.Member == member || p.Member == "*") {
			return found.bytes
		}
	}
	return nil
}

// maxPointees is as many as the agent reads for one function.
const maxPointees = 12

// captured is the content of one pointee. Its bytes are nil if it was not read.
type captured struct {
	bytes []byte
	cut   bool
}

// captures splits the tail, in the order of Function.Pointees. It may end before those do.
func (c *Call) captures(yield func(*Pointee, captured) bool) {
	for i, tail := 0, c.Tail; len(tail) > 0 && i < len(c.Function.Pointees); i++ {
		size, found := tail[0]>>2, captured{cut: tail[0]&2 != 0}
		if size > uint64(len(tail)-1)*8 {
			return
		}
		if tail[0]&1 != 0 {
			found.bytes = bytesOf(tail)[8 : 8+size]
		}
		if !yield(&c.Function.Pointees[i], found) {
			return
		}
		tail = tail[1+(size+7)/8:]
	}
}

// bytesOf views words as they lay in the traced process. Every supported host is little-endian too.
func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// integer reads a little-endian number of up to eight bytes.
func integer(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	var word [8]byte
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}
