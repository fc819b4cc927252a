package trace

import (
	"cmp"
	"slices"

	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// entry is a record that is kept until its turn comes, with its times on the timeline.
type entry struct {
	start, end          int64
	correlation, parent uint64
	// at is where its words are among those of its block.
	at, stack  uint32
	op, words  uint16
	unfinished bool
	// fold is 0, or one more than its index among the folds of its block.
	fold uint16
}

// sortedBlock is the records of a block in order of start. Filling one again reuses its memory.
type sortedBlock struct {
	entries []entry
	words   []uint64
	folds   []wire.Fold
	// endings has, until the block is sorted, the events that end work or a range. They are written long after the start
	// that they carry, but are nearly in order among themselves, so they are sorted apart and merged in.
	endings []entry
}

func (b *sortedBlock) reset() { b.entries, b.words, b.folds = b.entries[:0], b.words[:0], b.folds[:0] }

func (b *sortedBlock) add(from *wire.Entry, start, end int64, calls callDetail) {
	list := &b.entries
	if op := from.Op; op == eventDone || op == eventUntimed || op == eventRangeEnd {
		list = &b.endings
	}
	*list = append(*list, entry{})
	e := &(*list)[len(*list)-1]
	e.start, e.end, e.correlation, e.parent = start, end, from.Correlation, from.Parent
	e.at, e.stack, e.op, e.words = uint32(len(b.words)), from.Stack, from.Op, uint16(len(from.Words))
	e.unfinished = from.Unfinished
	if calls == wholeCalls || from.Op < wire.FirstFunction {
		b.words = append(b.words, from.Words...)
	}
	if from.Fold != nil {
		b.folds = append(b.folds, *from.Fold)
		e.fold = uint16(len(b.folds))
	}
}

func (b *sortedBlock) wordsOf(e *entry) []uint64 { return b.words[e.at:][:e.words] }

// sort follows the last add.
func (b *sortedBlock) sort() {
	sortByStart(b.entries)
	sortByStart(b.endings)
	rest, endings := len(b.entries), b.endings
	b.entries, b.endings = append(b.entries, endings...), endings[:0]
	entries := b.entries
	for last := len(entries) - 1; len(endings) > 0; last-- {
		if ending := &endings[len(endings)-1]; rest > 0 && startsBefore(ending, &entries[rest-1]) {
			entries[last], rest = entries[rest-1], rest-1
		} else {
			entries[last], endings = *ending, endings[:len(endings)-1]
		}
	}
}

func startsBefore(a, b *entry) bool {
	return a.start < b.start || a.start == b.start && a.correlation < b.correlation
}

// sortByStart is cheap for what blocks mostly are: in order, but for a call that follows the few records made inside it.
func sortByStart(entries []entry) {
	moves := 4 * len(entries)
	for i := 1; i < len(entries); i++ {
		for j := i; j > 0 && startsBefore(&entries[j], &entries[j-1]); j-- {
			entries[j], entries[j-1] = entries[j-1], entries[j]
			if moves--; moves < 0 {
				slices.SortFunc(entries, func(a, b entry) int {
					return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.correlation, b.correlation))
				})
				return
			}
		}
	}
}
