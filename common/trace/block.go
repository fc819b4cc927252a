package trace

import (
	"io"
	"os"
	"sync"

	"github.com/gputrace/gputrace/common/trace/internal/clocks"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// blockReader reads and decodes blocks, for one goroutine.
type blockReader struct {
	process *Process
	block   *block
	intact  bool
	line    clocks.Line
	wire.Decoder
}

var blockReaders = sync.Pool{New: func() any { return new(blockReader) }}

func newBlockReader() *blockReader { return blockReaders.Get().(*blockReader) }

func (r *blockReader) release() { blockReaders.Put(r) }

// read starts the decoder on as much of a block as is intact.
func (r *blockReader) read(p *Process, file io.ReaderAt, b *block) {
	r.process, r.block, r.intact, r.line = p, b, true, clocks.Line{}
	size := 0
	for _, c := range b.pieces {
		from, to := int(c.Offset), int(c.Offset)+int(c.Size)
		if r.intact = from <= size && to <= wire.MaxBlock; !r.intact {
			break
		}
		// A piece overlaps the end of the last, which a corrupt one must not spoil.
		overlap := append([]byte(nil), r.Data[from:size]...)
		if r.intact = c.ReadInto(file, r.Data[from:to]); !r.intact {
			copy(r.Data[from:], overlap)
			break
		}
		size = to
	}
	r.Start(size, &p.functions.lengths)
}

// readFile opens the file for one block, so that reading any number of processes holds no descriptor.
func (r *blockReader) readFile(p *Process, b *block) {
	file, _ := os.Open(p.Path) // A nil file fails every read, which counts as damage.
	defer file.Close()
	p.blocksRead.Add(1)
	r.read(p, file, b)
}

// finish follows a block's last record. It returns how many damage has taken from the block or from just before it.
func (r *blockReader) finish() (missing uint64) {
	p, b, whole := r.process, r.block, r.intact && !r.Malformed
	if !whole && b.corrupt.CompareAndSwap(false, true) {
		p.badChunks.Add(1)
	}
	// Otherwise a gap is one that the agent has counted.
	if expected := b.records - b.before; (!whole || p.skipped > 0) && b.records > b.before {
		return expected - min(expected, r.Count)
	}
	return 0
}

// span returns the start and end of the decoder's entry, on the timeline.
func (r *blockReader) span() (start, end int64) {
	e := &r.Entry
	if r.line.Serves(e.Start) && r.line.Serves(e.End) {
		start, end = r.line.NS(e.Start), r.line.NS(e.End)
	} else {
		r.line = r.process.clock.Line(e.End)
		start, end = r.process.clock.NS(e.Start), r.line.NS(e.End)
	}
	start = min(start, never-1) // A damaged stamp must not pass for never.
	return start, max(start, end)
}
