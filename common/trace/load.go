package trace

import (
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// cursor walks one decoded block in order of start.
type cursor struct {
	sortedBlock
	of      *block
	missing uint64
	next    int
	loading sync.WaitGroup
}

// headStart limits how many blocks all readers of a trace together have decoded ahead, on other goroutines.
type headStart chan struct{}

func newHeadStart() headStart { return make(headStart, min(16*(runtime.GOMAXPROCS(0)-1), 64)) }

func (h headStart) take() bool {
	select {
	case h <- struct{}{}:
		return true
	default:
		return false
	}
}

// callDetail says how much of its calls a block keeps.
type callDetail uint8

const (
	noCalls callDetail = iota
	outlinesOfCalls
	wholeCalls
)

// loader gives out a process's blocks in turn, decoded and sorted.
type loader struct {
	*Process
	calls callDetail
	// visit may be nil. It gets the calls of each block.
	visit func(iter.Seq[*Record])

	// ahead has the blocks that other goroutines were given, and unread those after them.
	ahead  []*cursor
	unread []*block
	spare  []*cursor
}

func (p *Process) newLoader(calls callDetail, visit func(iter.Seq[*Record])) loader {
	l := loader{Process: p, calls: calls, visit: visit, unread: p.blocks}
	if calls == noCalls && visit == nil {
		l.unread = slices.DeleteFunc(slices.Clone(p.blocks), func(b *block) bool { return !b.hasEvents })
	}
	return l
}

// peek returns the next block, or nil.
func (l *loader) peek() *block {
	switch {
	case len(l.ahead) > 0:
		return l.ahead[0].of
	case len(l.unread) > 0:
		return l.unread[0]
	}
	return nil
}

// next returns the next block. There must be one.
func (l *loader) next() *cursor {
	if len(l.ahead) == 0 {
		c := l.claim()
		l.runAhead()
		l.load(c)
		return c
	}
	c := l.ahead[0]
	l.ahead = slices.Delete(l.ahead, 0, 1)
	<-l.headStart
	l.runAhead()
	c.loading.Wait()
	return c
}

func (l *loader) runAhead() {
	for len(l.unread) > 0 && l.headStart.take() {
		c := l.claim()
		l.ahead = append(l.ahead, c)
		c.loading.Go(func() { l.load(c) })
	}
}

func (l *loader) claim() *cursor {
	c := reuse(&l.spare)
	c.of, c.next, l.unread = l.unread[0], 0, l.unread[1:]
	return c
}

// recycle keeps few cursors, and none that no block is left for. Each process would otherwise keep all that it once had
// ahead, while the head start went on to the next.
func (l *loader) recycle(c *cursor) {
	const mostSpare = 8
	if len(l.spare) < min(len(l.unread), mostSpare) {
		l.spare = append(l.spare, c)
	}
}

// close waits for the other goroutines.
func (l *loader) close() {
	for _, c := range l.ahead {
		c.loading.Wait()
		<-l.headStart
	}
	l.ahead, l.spare = nil, nil
}

func (l *loader) load(c *cursor) {
	reader := newBlockReader()
	defer reader.release()
	reader.readFile(l.Process, c.of)
	c.reset()
	if l.visit != nil {
		l.visit(func(yield func(*Record) bool) { reader.yieldCalls(yield, &c.sortedBlock, l.calls) })
	}
	for reader.Next() {
		if l.calls != noCalls || reader.Entry.Op < wire.FirstFunction {
			start, end := reader.span()
			c.add(&reader.Entry, start, end, l.calls)
		}
	}
	c.missing = reader.finish()
	c.sort()
}
