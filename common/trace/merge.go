package trace

import (
	"iter"
	"math"
	"slices"

	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

const never = math.MaxInt64

// Records returns every record of every process, in order of start. A call comes before those nested in it.
func (t *Trace) Records() iter.Seq[*Record] {
	if len(t.Processes) == 1 {
		return t.Processes[0].Records()
	}
	return func(yield func(*Record) bool) {
		var waiting heap[*merger]
		for _, p := range t.Processes {
			waiting.push(p.Start, p.newMerger(wholeCalls, nil))
		}
		defer func() {
			for _, item := range waiting.items {
				item.value.close()
			}
		}()
		// A process reads nothing until its turn comes, and its last record waits in its merger for the next turn.
		for len(waiting.items) > 0 {
			m := waiting.first()
			if m.current != nil && !yield(m.current) {
				return
			}
			if m.advance() {
				waiting.rekeyFirst(m.current.Start)
			} else {
				waiting.pop()
			}
		}
	}
}

// Records returns every record of the process, in order of start. A call comes before those nested in it.
func (p *Process) Records() iter.Seq[*Record] { return p.merged(wholeCalls, nil) }

// Events returns, in order of start, the records that [Trace.EachCall] does not. It reads only blocks that have some.
func (p *Process) Events() iter.Seq[*Record] { return p.merged(noCalls, nil) }

// HasEvents reports whether [Process.Events] may have any.
func (p *Process) HasEvents() bool {
	return slices.ContainsFunc(p.blocks, func(b *block) bool { return b.hasEvents })
}

// HasQueues reports whether the process may have device work.
func (p *Process) HasQueues() bool { return p.defined.queues.count > 0 }

// Split is [Process.Events] and [Trace.EachCall] in one reading. While the events are walked, visit is given the other
// records in batches, in no particular order, on several goroutines at once. With outlines, each call also stands
// among the events, but may have no Words or Tail.
func (p *Process) Split(visit func(iter.Seq[*Record]), outlines bool) iter.Seq[*Record] {
	calls := noCalls
	if outlines {
		calls = outlinesOfCalls
	}
	return func(yield func(*Record) bool) {
		visit(p.unwritten)
		p.merged(calls, visit)(yield)
	}
}

func (p *Process) merged(calls callDetail, visit func(iter.Seq[*Record])) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		m := p.newMerger(calls, visit)
		defer m.close()
		for m.advance() && yield(m.current) {
			continue
		}
	}
}

// merger puts a process's records in order. It holds only the blocks whose span covers the present, and the device
// work that has been submitted but has not yet begun.
type merger struct {
	loader
	// opensAt is the start of the loader's next block, or never.
	opensAt int64
	cursors heap[*cursor]
	events  joiner

	current *Record
	call    Record
}

func (p *Process) newMerger(calls callDetail, visit func(iter.Seq[*Record])) *merger {
	m := &merger{loader: p.newLoader(calls, visit), events: joiner{Process: p}, call: Record{Process: p}}
	m.findNextBlock()
	for r := range p.unwritten {
		if calls == wholeCalls || calls == outlinesOfCalls && r.Kind == Call {
			m.events.hold(r)
		}
	}
	return m
}

func (m *merger) findNextBlock() {
	if m.opensAt = never; m.peek() != nil {
		m.opensAt = m.peek().start
	}
}

// advance sets current to the next record, and reports whether there is one.
func (m *merger) advance() bool {
	if m.current != nil && m.current != &m.call {
		m.events.recycle(m.current)
	}
	for {
		now := m.cursors.firstKey()
		if m.opensAt <= now && m.opensAt != never {
			m.openBlock()
			continue
		}
		if len(m.events.pairs) > 0 && now != m.events.now {
			m.events.finishPairs()
		}
		if held := &m.events.held; len(held.items) > 0 && held.items[0].key <= now {
			m.current = held.pop()
			return true
		}
		if now == never {
			m.current = nil
			return false
		}

		c := m.cursors.first()
		e := &c.entries[c.next]
		if c.next++; c.next < len(c.entries) {
			m.cursors.rekeyFirst(c.entries[c.next].start)
		} else {
			m.recycle(m.cursors.pop())
		}
		if e.op >= wire.FirstFunction {
			m.setCall(c, e)
			return true
		}
		m.events.add(c.of.tid, e, c.wordsOf(e))
	}
}

func (m *merger) setCall(c *cursor, e *entry) {
	r := &m.call
	m.current, r.TID, r.Unfinished, r.Correlation, r.Parent = r, c.of.tid, e.unfinished, e.correlation, e.parent
	if r.setCall(m.functions.byOp[e.op], e.start, e.end); m.calls == wholeCalls {
		r.setWords(c.wordsOf(e))
	}
	r.Stack = m.defined.stacks.at(uint64(e.stack))
	if e.fold != 0 {
		r.setFold(&c.folds[e.fold-1])
	}
}

func (m *merger) openBlock() {
	c := m.next()
	m.findNextBlock()
	if m.calls == wholeCalls && c.missing > 0 {
		m.events.hold(m.lossRecord(c.of.start, c.of.tid, c.missing, damageReason))
	}
	if len(c.entries) == 0 {
		m.recycle(c)
		return
	}
	m.cursors.push(c.entries[0].start, c)
}
