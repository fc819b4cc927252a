package perfetto

import (
	"bytes"
	"io"
	"runtime"

	"github.com/klauspost/compress/zlib"
)

// batchSize keeps a compressed packet under the 512 KB that the format allows.
const batchSize = 256 << 10

// compressor writes batches of packets, in order, as compressed packets. It compresses several at once.
type compressor struct {
	w     io.Writer
	slots []slot
	next  int
	// size counts the bytes before compression.
	size int64
}

type slot struct {
	in, packet message
	out        bytes.Buffer
	zlib       *zlib.Writer
	busy       bool
	done       chan struct{}
}

func newCompressor(w io.Writer) *compressor {
	return &compressor{w: w, slots: make([]slot, 2*min(runtime.GOMAXPROCS(0), 4))}
}

// swap takes a batch and returns an empty one.
func (c *compressor) swap(batch message) (message, error) {
	s := &c.slots[c.next]
	c.next = (c.next + 1) % len(c.slots)
	if err := c.finish(s); err != nil {
		return batch[:0], err
	}
	if s.zlib == nil {
		s.zlib, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // The level is valid.
		s.done = make(chan struct{}, 1)
	}
	c.size += int64(len(batch))
	batch, s.in, s.busy = s.in[:0], batch, true
	go s.compress()
	return batch, nil
}

func (s *slot) compress() {
	s.out.Reset()
	s.zlib.Reset(&s.out)
	_, _ = s.zlib.Write(s.in) // A buffer takes all.
	_ = s.zlib.Close()
	packet, at := s.packet[:0].Open(tracePacket)
	s.packet = packet.Nested(packetCompressed, s.out.Bytes()).Close(at)
	s.done <- struct{}{}
}

func (c *compressor) finish(s *slot) error {
	if !s.busy {
		return nil
	}
	<-s.done
	s.busy = false
	_, err := c.w.Write(s.packet)
	return err
}

// close writes a last batch and all before it.
func (c *compressor) close(batch message) error {
	_, err := c.swap(batch)
	for i := 0; i < len(c.slots) && err == nil; i++ {
		err = c.finish(&c.slots[(c.next+i)%len(c.slots)])
	}
	return err
}
