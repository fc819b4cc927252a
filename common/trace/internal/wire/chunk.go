// Package wire reads the bytes of trace files and buffers files, as docs/trace-format.md describes them. It gives them
// no meaning. The writer's side is common/agent/format.h.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"
)

// Version is the newest format. Each so far only gives meaning to what the last left unused, so one decoder reads all.
const Version = 2

// Sizes in bytes.
const (
	FileHeaderSize = 16
	HeaderSize     = 64
	// MaxPayload bounds what a chunk can make a reader allocate.
	MaxPayload = 16 << 20
	// MaxBlock is the most that a block holds.
	MaxBlock = blockStride - blockHeaderSize
)

const (
	traceMagic = "GPUTRACE"
	marker     = "\xf7TCK"
)

var le = binary.LittleEndian

// Errors in a file's first bytes.
var (
	ErrForeign = errors.New("not a gputrace file")
	ErrTooNew  = errors.New("written by a newer gputrace")
)

// Kind says what a chunk holds. Readers skip kinds that they do not know.
type Kind uint16

// The kinds of chunk.
const (
	Process Kind = iota + 1
	API
	Status
	Records
	OpenCalls
)

// HasEvents flags a block that holds more than calls.
const HasEvents = 1

// Header heads a chunk.
type Header struct {
	Kind             Kind
	Flags            uint16
	Size, Offset     uint32
	Stream, TID      uint32
	Block, Records   uint64
	Earliest, Latest uint64
	Check            uint32
}

// Chunk is a header and the place of its payload: in memory if Payload is not nil, else in the file at At.
type Chunk struct {
	Header
	At      int64
	Payload []byte
}

func checksum(b []byte) uint32 { return uint32(xxhash.Sum64(b)) }

func parseHeader(b []byte) (Header, bool) {
	if len(b) < HeaderSize || string(b[:4]) != marker || checksum(b[:60]) != le.Uint32(b[60:]) {
		return Header{}, false
	}
	h := Header{
		Kind: Kind(le.Uint16(b[4:])), Flags: le.Uint16(b[6:]), Size: le.Uint32(b[8:]), Offset: le.Uint32(b[12:]),
		Stream: le.Uint32(b[16:]), TID: le.Uint32(b[20:]), Block: le.Uint64(b[24:]), Records: le.Uint64(b[32:]),
		Earliest: le.Uint64(b[40:]), Latest: le.Uint64(b[48:]), Check: le.Uint32(b[56:]),
	}
	return h, h.Size <= MaxPayload
}

// NewChunk returns a chunk in memory, with its size and check set.
func NewChunk(h Header, payload []byte) Chunk {
	h.Size, h.Check = uint32(len(payload)), checksum(payload)
	return Chunk{Header: h, Payload: payload}
}

// Append appends a chunk in memory as it stands in a file.
func (c Chunk) Append(b []byte) []byte {
	start := len(b)
	b, _ = binary.Append(append(b, marker...), le, c.Header) // A Header has a fixed size.
	return append(le.AppendUint32(b, checksum(b[start:])), c.Payload...)
}

// ReadInto fills b, which has the chunk's size, and reports whether the payload is intact.
func (c Chunk) ReadInto(file io.ReaderAt, b []byte) bool {
	if c.Payload != nil {
		copy(b, c.Payload)
		return true
	}
	n, _ := file.ReadAt(b, c.At)
	return n == len(b) && checksum(b) == c.Check
}

// Read returns the payload, or nil if it is not intact.
func (c Chunk) Read(file io.ReaderAt) []byte {
	if b := make([]byte, c.Size); c.ReadInto(file, b) {
		return b
	}
	return nil
}

func checkFileHeader(b []byte, magic string) error {
	if len(b) < FileHeaderSize || string(b[:8]) != magic || le.Uint32(b[8:]) == 0 {
		return ErrForeign
	}
	if version := le.Uint32(b[8:]); version > Version {
		return fmt.Errorf("%w: its format is version %d, and this one reads up to %d", ErrTooNew, version, Version)
	}
	return nil
}

// A Scanner finds the chunks of a trace file without reading their payloads.
type Scanner struct {
	file io.ReaderAt

	window   []byte
	windowAt int64

	// End is where the last whole chunk ends.
	End int64
	// Skipped counts the bytes before End that are no part of any chunk.
	Skipped int64
}

// NewScanner checks the file's first bytes.
func NewScanner(file io.ReaderAt) (*Scanner, error) {
	s := &Scanner{file: file, End: FileHeaderSize, window: make([]byte, 0, 4096)}
	return s, checkFileHeader(s.peek(0), traceMagic)
}

// peek returns the bytes at an offset: a header's worth or more, except at the end of the file.
func (s *Scanner) peek(at int64) []byte {
	if at < s.windowAt || at+HeaderSize > s.windowAt+int64(len(s.window)) {
		n, _ := s.file.ReadAt(s.window[:cap(s.window)], at)
		s.window, s.windowAt = s.window[:n], at
	}
	return s.window[at-s.windowAt:]
}

// Next returns the next chunk that lies whole within the file's first size bytes, passing over damage.
func (s *Scanner) Next(size int64) (Chunk, bool) {
	for at := s.End; at+HeaderSize <= size; {
		b := s.peek(at)
		if len(b) < HeaderSize {
			break
		}
		if h, ok := parseHeader(b); ok {
			end := at + HeaderSize + int64(h.Size)
			if end > size {
				break
			}
			s.Skipped, s.End = s.Skipped+at-s.End, end
			return Chunk{Header: h, At: at + HeaderSize}, true
		}
		if i := bytes.Index(b[1:], []byte(marker)); i >= 0 {
			at += int64(1 + i)
		} else {
			at += int64(len(b) - len(marker) + 1)
		}
	}
	return Chunk{}, false
}

// LossReasons is how many counts of loss a status has.
const LossReasons = 8

// How a process ended, as far as a status says.
const (
	NotEnded = iota
	Exited
	Salvaged
)

// StatusPayload is the content of a Status chunk. MonotonicNS is 0 if it holds no clock sample.
type StatusPayload struct {
	Ticks, MonotonicNS uint64
	Ended              uint64
	Lost               [LossReasons]uint64
}

// ParseStatus reports false if the payload is too short.
func ParseStatus(payload []byte) (s StatusPayload, ok bool) {
	_, err := binary.Decode(payload, le, &s)
	return s, err == nil
}

// Chunk returns the status as a chunk in memory.
func (s StatusPayload) Chunk() Chunk {
	payload, _ := binary.Append(nil, le, s) // It has a fixed size.
	return NewChunk(Header{Kind: Status}, payload)
}

// Frame is a call in flight, as an OpenCalls chunk holds it.
type Frame struct {
	Start, Correlation uint64
	// Stack is the id of its call stack, or 0.
	Op, Stack uint32
	_         uint64
	Words     [28]uint64
}

const frameSize = 256

// ParseFrames returns the frames, outermost first.
func ParseFrames(payload []byte) []Frame {
	frames := make([]Frame, len(payload)/frameSize)
	_, _ = binary.Decode(payload, le, frames) // They fit.
	return frames
}

// ParseFacts returns the keys and values of a Process chunk.
func ParseFacts(payload []byte) map[string]string {
	facts := map[string]string{}
	for parts := bytes.Split(payload, []byte{0}); len(parts) >= 2; parts = parts[2:] {
		facts[string(parts[0])] = string(parts[1])
	}
	return facts
}
