package wire

import "math/bits"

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
	// Words has Fixed of them, and then the tail.
	Words []uint64
	// Stack is the id of a call's stack, or 0.
	Stack      uint32
	Op         uint16
	Fixed      uint8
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

	at, end   uint
	lengths   *Lengths
	fold      Fold
	histories []history
	historyOf [Ops]uint16
	long      [historyWords + maxTail]uint64

	// Data is for the caller to fill with a block.
	Data data
}

type data [window + 16]byte

// history has the first words of an op's last record, and the length of its last tail.
type history struct {
	words [historyWords]uint64
	tail  uint
}

func (d *data) word(at uint) uint64 { return le.Uint64(d[at%window:]) }

func (d *data) number(at uint) (uint64, uint) {
	word := le.Uint64(d[at%window:])
	if word&1 != 0 { // Most are one byte, and a predicted branch finds the next number sooner than arithmetic does.
		return word & 0xff >> 1, at + 1
	}
	if uint8(word) == 0 {
		return le.Uint64(d[at%window+1:]), at + 9
	}
	size := uint(bits.TrailingZeros64(word)) + 1
	return word << (-size * 8 & 63) >> (-size * 7 & 63), at + size
}

func unzigzag(n uint64) uint64 { return n>>1 ^ -(n & 1) }

// differences adds the differences that follow to words. Marks beyond the last word are ignored.
func (d *data) differences(at uint, words []uint64) uint {
	for first := uint(0); first < uint(len(words)); first += 8 {
		mask := uint(d[at%window])
		at++
		for ; mask != 0; mask &= mask - 1 {
			if i := first + uint(bits.TrailingZeros(mask)); i < uint(len(words)) {
				var n uint64
				n, at = d.number(at)
				words[i] += unzigzag(n)
			}
		}
	}
	return at
}

// Start begins to read the first size bytes of Data.
func (d *Decoder) Start(size int, lengths *Lengths) {
	d.Entry, d.Count, d.Malformed = Entry{}, 0, false
	d.at, d.end, d.lengths, d.histories = 0, uint(size), lengths, d.histories[:0]
	clear(d.historyOf[:])
}

// Next reads a record into Entry, and reports whether there was one. It needs Entry as it left it.
func (d *Decoder) Next() bool {
	if d.at >= d.end {
		return false
	}
	data, e := &d.Data, &d.Entry
	head := uint16(data.word(d.at))
	op := head % Ops
	fixed := d.lengths[op]
	if head == 0 || fixed == 0 && op >= FirstFunction {
		return d.fail()
	}
	e.Op, e.Fixed, e.Unfinished, e.Parent, e.Stack = op, fixed, head&unfinished != 0, 0, 0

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

	if d.historyOf[op] == 0 {
		d.addHistory(op)
	}
	history := &d.histories[d.historyOf[op]-1]
	first, all := uint(0), uint(fixed)
	switch head & (hasTail | hasStack) {
	case 0:
	case sameTail:
		all += history.tail
	default:
		n, at = data.number(data.differences(at, history.words[:fixed]))
		if n > maxTail {
			return d.fail()
		}
		first, all, history.tail = all, all+uint(n), uint(n)
	}
	if all <= historyWords {
		e.Words = history.words[:all]
		at = data.differences(at, e.Words[first:])
	} else {
		at = d.readLong(at, history, first, all)
	}
	if head&(hasTail|hasStack) == hasTail|hasStack && all > first {
		e.Stack, e.Words = uint32(e.Words[all-1]), e.Words[:all-1]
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

func (d *Decoder) addHistory(op uint16) {
	d.histories = append(d.histories, history{})
	d.historyOf[op] = uint16(len(d.histories))
}

// readLong reads, from the first on, the words of a record that has more than its history holds.
func (d *Decoder) readLong(at uint, history *history, first, all uint) uint {
	words := d.long[:all]
	clear(words[copy(words, history.words[:]):])
	at = d.Data.differences(at, words[first:])
	copy(history.words[:], words)
	d.Entry.Words = words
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
