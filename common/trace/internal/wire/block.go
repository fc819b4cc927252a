package wire

import (
	"math/bits"
	"slices"
)

// Ops is how many ops a record's head has room for. Those below FirstFunction are events.
const (
	Ops           = 1 << 12
	FirstFunction = 64
)

const (
	linked     = 1 << 12
	hasTail    = 1 << 13
	unfinished = 1 << 14
	hasStack   = 1 << 15
	// Without hasTail, that bit says that the tail has the length of the last, and is in the same groups as the rest.
	sameTail = hasStack

	repeatSize   = 42
	historyWords = 32
	maxTail      = 1024

	// window is far enough beyond a block for the longest record to overrun it, and a power of two, so that masking an
	// offset takes the place of checking it.
	window = 1 << 17
)

// Entry is a record as it was written, with its times in ticks.
type Entry struct {
	Start, End          uint64
	Correlation, Parent uint64
	// Words has a function's arguments and result, and then the tail.
	Words []uint64
	// Stack is the id of a call's stack, or 0.
	Stack      uint32
	Op         uint16
	Unfinished bool
	// Fold is nil for a single call.
	Fold *Fold
}

// Fold sums up the identical calls that an entry stands for, the first included.
type Fold struct{ Count, Total, Shortest, Longest uint64 }

// Lengths gives, by op, how many words a function's records have. It is 0 for events and unknown functions.
type Lengths [Ops]uint8

// A Decoder reads one block after another, for one goroutine. The zero value is ready for Start.
type Decoder struct {
	// Entry is the record that Next last read. What it points to is valid until the next call.
	Entry Entry
	// Count is how many calls and events have been read.
	Count uint64
	// Malformed means that the block passed its check, or had none, and yet the rest of it makes no sense.
	Malformed bool

	at, end uint
	lengths *Lengths
	fold    Fold
	byOp    [Ops]*history
	// histories has those that the block uses, and beyond its length those to use again.
	histories []*history
	long      [historyWords + maxTail + 8]uint64

	// Data is for the caller to fill with a block.
	Data data
}

type data [window + 16]byte

// history has the first words of an op's last record, and the length of its last tail.
type history struct {
	fixed, tail uint
	op          uint16
	words       [historyWords + 8]uint64
}

func (d *data) word(at uint) uint64 { return le.Uint64(d[at%window:]) }

// number is just small enough to be inlined.
func (d *data) number(at uint) (uint64, uint) {
	word := le.Uint64(d[at%window:])
	if word&1 != 0 { // Most are short, and a predicted branch finds the next number sooner than arithmetic does.
		return word & 0xff >> 1, at + 1
	}
	if word&2 != 0 {
		return word & 0xffff >> 2, at + 2
	}
	more := uint(bits.TrailingZeros8(uint8(word)))
	return le.Uint64(d[at%window+more/8:]) >> (shifts[more] & 63) & masks[more], at + more + 1
}

// These find a number's value by how many bytes follow its first.
var (
	shifts = [9]uint8{1, 2, 3, 4, 5, 6, 7, 8, 0}
	masks  = [9]uint64{1<<7 - 1, 1<<14 - 1, 1<<21 - 1, 1<<28 - 1, 1<<35 - 1, 1<<42 - 1, 1<<49 - 1, 1<<56 - 1, 1<<64 - 1}
)

func unzigzag(n uint64) uint64 { return n>>1 ^ -(n & 1) }

// differences adds the differences that follow to words, which has room for eight more. Marks beyond the last word are
// ignored.
func (d *data) differences(at uint, words []uint64) uint {
	for ; len(words) > 8; words = words[8:] {
		at = d.group(at, (*[8]uint64)(words), 0xff)
	}
	if len(words) == 0 {
		return at
	}
	return d.group(at, (*[8]uint64)(words[:8]), 1<<len(words)-1)
}

func (d *data) group(at uint, words *[8]uint64, used uint) uint {
	marks := uint(d[at%window]) & used
	for at++; marks != 0; marks &= marks - 1 {
		var n uint64
		n, at = d.number(at)
		words[bits.TrailingZeros(marks)%8] += unzigzag(n)
	}
	return at
}

// Start begins to read the first size bytes of Data.
func (d *Decoder) Start(size int, lengths *Lengths) {
	d.Entry, d.Count, d.Malformed = Entry{}, 0, false
	for _, h := range d.histories {
		d.byOp[h.op] = nil
	}
	d.at, d.end, d.lengths, d.histories = 0, uint(size), lengths, d.histories[:0]
}

// Next reads a record into Entry, and reports whether there was one. It needs Entry as it left it.
func (d *Decoder) Next() bool {
	if d.at >= d.end {
		return false
	}
	data, e := &d.Data, &d.Entry
	head := uint16(data.word(d.at))
	history := d.byOp[head%Ops]
	if history == nil {
		if history = d.addHistory(head % Ops); history == nil {
			return d.fail()
		}
	}
	e.Op, e.Unfinished, e.Parent, e.Stack = head%Ops, head&unfinished != 0, 0, 0

	n, at := data.number(d.at + 2)
	e.Start = e.End + unzigzag(n)
	n, at = data.number(at)
	e.End = e.Start + n
	e.Correlation++
	if head&linked != 0 {
		n, at = data.number(at)
		e.Correlation += unzigzag(n)
		if n, at = data.number(at); n != 0 {
			e.Parent = e.Correlation - n
		}
	}

	if all := history.fixed; head&(hasTail|hasStack) == 0 && all-1 < 8 {
		e.Words = history.words[:all]
		at = data.group(at, (*[8]uint64)(history.words[:]), 1<<all-1)
	} else {
		at = d.readWords(at, history, head)
	}
	if d.at = at; at > d.end {
		return d.fail()
	}
	if e.Fold != nil || uint16(data.word(at)) == 0 {
		d.readRepeat()
	}
	d.Count++
	return true
}

func (d *Decoder) fail() bool {
	d.Malformed, d.at = true, d.end
	return false
}

// addHistory returns nil for an op that no record has.
func (d *Decoder) addHistory(op uint16) *history {
	fixed := uint(d.lengths[op])
	if op == 0 || fixed == 0 && op >= FirstFunction {
		return nil
	}
	n := len(d.histories)
	d.histories = slices.Grow(d.histories, 1)[:n+1]
	if d.histories[n] == nil {
		d.histories[n] = new(history)
	}
	*d.histories[n], d.byOp[op] = history{fixed: fixed, op: op}, d.histories[n]
	return d.byOp[op]
}

// readWords returns where a record's words end: beyond any block, if they are too many.
func (d *Decoder) readWords(at uint, history *history, head uint16) uint {
	e, first, all := &d.Entry, uint(0), history.fixed
	if head&hasTail != 0 {
		var count uint64
		if count, at = d.Data.number(d.Data.differences(at, history.words[:all])); count > maxTail {
			return window
		}
		first, history.tail = all, uint(count)
	}
	if head&(hasTail|sameTail) != 0 {
		all += history.tail
	}
	if all <= historyWords {
		e.Words = history.words[:all]
		at = d.Data.differences(at, e.Words[first:])
	} else {
		e.Words = d.long[:all]
		clear(e.Words[copy(e.Words, history.words[:historyWords]):])
		at = d.Data.differences(at, e.Words[first:])
		copy(history.words[:historyWords], e.Words)
	}
	if head&hasTail != 0 && head&hasStack != 0 && all > first {
		e.Stack, e.Words = uint32(e.Words[all-1]), e.Words[:all-1]
	}
	return at
}

// readRepeat applies the repeat that follows a record, if a whole one does.
func (d *Decoder) readRepeat() {
	e, at := &d.Entry, d.at
	if e.Fold = nil; at+repeatSize > d.end || uint16(d.Data.word(at)) != 0 {
		return
	}
	first := e.End - e.Start
	d.fold = Fold{
		Total: first + d.Data.word(at+10), Shortest: min(first, d.Data.word(at+18)),
		Longest: max(first, d.Data.word(at+26)), Count: 1 + d.Data.word(at+34),
	}
	e.End, e.Fold = d.Data.word(at+2), &d.fold
	d.at, d.Count = at+repeatSize, d.Count+d.fold.Count-1
}
