package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gputrace/gputrace/common/symbols"
	"github.com/gputrace/gputrace/common/trace/internal/clocks"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// block says where the chunks of one block are. Later ones extend and overwrite earlier ones.
type block struct {
	pieces           []wire.Chunk
	tid              uint32
	hasEvents        bool
	earliest, latest uint64
	// start is earliest on the timeline.
	start int64
	// records counts its stream's records up to its end, and before those up to the end of the last block found.
	records, before uint64
	corrupt         atomic.Bool
}

// openCall is a call that a thread was in when the trace was last seen.
type openCall struct {
	wire.Frame
	tid    uint32
	parent uint64
}

// head is an open process file whose first chunk has been read.
type head struct {
	file    *os.File
	scanner *wire.Scanner
	facts   map[string]string
}

func (h *head) size() int64 {
	size, _ := h.file.Seek(0, io.SeekEnd)
	return size
}

var errNoProcess = errors.New("damaged: it does not say which process it is from")

func readHead(file *os.File) (*head, error) {
	scanner, err := wire.NewScanner(file)
	if err != nil {
		if info, _ := file.Stat(); info != nil && info.Size() == 0 {
			err = fmt.Errorf("%w: it is empty, as when its process could not write or was killed as it started", err)
		}
		return nil, err
	}
	h := &head{file: file, scanner: scanner}
	if first, ok := scanner.Next(h.size()); ok && first.Kind == wire.Process {
		h.facts = wire.ParseFacts(first.Read(file))
	}
	if len(h.facts) == 0 {
		h.scanner, _ = wire.NewScanner(file) // The chunk that was found in its place is still to be read.
		return h, errNoProcess
	}
	return h, nil
}

// indexer gathers what the chunks of one process say.
type indexer struct {
	*Process
	file    *os.File
	apis    []wire.Chunk
	streams map[uint32]*stream
	ended   uint64
	// exitAppended means that a torn last chunk is only a write that the end of the process cut short.
	exitAppended bool
}

type stream struct {
	blocks    map[uint64]*block
	records   uint64
	openCalls wire.Chunk
}

func openProcess(path string, known *descriptions, binaries *symbols.Set) (*Process, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	h, err := readHead(file)
	if h == nil {
		return nil, err
	}
	x := indexer{Process: &Process{Path: path}, file: file, streams: map[uint32]*stream{}}
	x.setFacts(h.facts)
	x.defined.stacks.shared = binaries
	if err != nil {
		x.badChunks.Add(1)
	}

	// The buffers come first: whatever leaves them after this is in the file by the time that it is scanned.
	buffers := readBuffers(h)
	size := h.size()
	for c, ok := h.scanner.Next(size); ok; c, ok = h.scanner.Next(size) {
		x.add(c)
	}
	for _, c := range buffers.chunks {
		x.add(c)
	}
	if err != nil && len(x.apis) == 0 {
		return nil, err
	}
	x.State = x.state(buffers)
	x.skipped = h.scanner.Skipped
	x.cutShort = h.scanner.End < size && !buffers.found && !x.exitAppended
	x.finish(known)
	return x.Process, nil
}

func (x *indexer) state(b buffers) State {
	switch {
	case x.ended == wire.Exited:
		return Exited
	case b.alive:
		return Running
	case x.ended == wire.Salvaged, b.found && !b.partial:
		return Stopped
	default:
		return Unknown
	}
}

func (x *indexer) stream(number uint32) *stream {
	if x.streams[number] == nil {
		x.streams[number] = &stream{blocks: map[uint64]*block{}}
	}
	return x.streams[number]
}

func (x *indexer) add(c wire.Chunk) {
	switch c.Kind {
	case wire.API:
		x.apis = append(x.apis, c)
	case wire.Status:
		x.addStatus(c)
	case wire.Records:
		x.addPiece(c)
	case wire.OpenCalls:
		if s := x.stream(c.Stream); c.Records >= s.openCalls.Records {
			s.openCalls = c
		}
	default:
	}
}

func (x *indexer) addStatus(c wire.Chunk) {
	status, ok := wire.ParseStatus(c.Read(x.file))
	if !ok {
		x.badChunks.Add(1)
		return
	}
	if status.MonotonicNS != 0 {
		x.samples = append(x.samples, clocks.Sample{Ticks: status.Ticks, NS: int64(status.MonotonicNS)})
	}
	x.ended = cmp.Or(x.ended, status.Ended)
	x.exitAppended = x.exitAppended || status.Ended == wire.Exited && len(x.apis) > 0
	for i, n := range status.Lost {
		x.lost[i] = max(x.lost[i], n)
	}
}

func (x *indexer) addPiece(c wire.Chunk) {
	s := x.stream(c.Stream)
	b := s.blocks[c.Block]
	if b == nil {
		b = &block{tid: c.TID, earliest: c.Earliest}
		s.blocks[c.Block] = b
	}
	if c.Records < b.records {
		return // The file has overtaken our look at the buffers.
	}
	if c.Offset == 0 {
		b.pieces = b.pieces[:0]
	}
	b.pieces, b.records, b.hasEvents = append(b.pieces, c), c.Records, b.hasEvents || c.Flags&wire.HasEvents != 0
	b.earliest, b.latest = min(b.earliest, c.Earliest), max(b.latest, c.Latest)
	s.records = max(s.records, c.Records)
}

func (x *indexer) finish(known *descriptions) {
	var bad int
	x.functions, bad = known.load(x.file, x.apis)
	x.APIs = x.functions.apis
	x.badChunks.Add(int64(bad))

	reader := newBlockReader()
	defer reader.release()
	for _, number := range slices.Sorted(maps.Keys(x.streams)) {
		s, before := x.streams[number], uint64(0)
		for _, number := range slices.Sorted(maps.Keys(s.blocks)) {
			b := s.blocks[number]
			b.before, before = before, b.records
			if b.tid != 0 {
				x.blocks = append(x.blocks, b)
			} else {
				for reader.read(x.Process, x.file, b); reader.Next(); {
					x.defined.add(x.Process, reader.Entry.Op, reader.Entry.Words)
				}
				reader.finish()
			}
		}
		if s.openCalls.Records == s.records && s.openCalls.Size > 0 {
			x.addOpenCalls(s.openCalls)
		}
	}
	slices.SortStableFunc(x.blocks, func(a, b *block) int { return cmp.Compare(a.earliest, b.earliest) })
	slices.SortStableFunc(x.open, func(a, b openCall) int { return cmp.Compare(a.Start, b.Start) })
}

func (x *indexer) addOpenCalls(c wire.Chunk) {
	payload := c.Read(x.file)
	if payload == nil {
		x.badChunks.Add(1)
	}
	var parent uint64
	for _, frame := range wire.ParseFrames(payload) {
		if frame.Op < wire.Ops && x.functions.byOp[frame.Op] != nil {
			x.open = append(x.open, openCall{Frame: frame, tid: c.TID, parent: parent})
		}
		parent = frame.Correlation
	}
}
