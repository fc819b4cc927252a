package trace

import (
	"encoding/hex"
	"sync"

	"github.com/gputrace/gputrace/common/symbols"
)

// Stack is a host call stack. The records of a process that have the same stack share one, so it serves as a map's key.
type Stack struct {
	// ID is unique in the process, and counts from 1.
	ID int
	// Truncated marks a stack whose outermost callers are missing.
	Truncated bool

	sites  []site
	once   sync.Once
	frames []symbols.Frame
}

// site is an address inside a call instruction.
type site struct {
	binary  *symbols.Binary
	address uint64
}

// Frames returns the stack's functions, innermost first, with those that were inlined. The first call reads the
// binaries that the stack passes through; [Trace.Problems] names those that are gone or have changed.
func (s *Stack) Frames() []symbols.Frame {
	s.once.Do(func() {
		for _, site := range s.sites {
			s.frames = append(s.frames, site.binary.Frames(site.address)...)
		}
	})
	return s.frames
}

// stacks holds a process's binaries and stacks by id.
type stacks struct {
	shared   *symbols.Set
	binaries map[uint64]*symbols.Binary
	byID     table[Stack]
}

func (s *stacks) addBinary(path string, w words) {
	if s.binaries == nil {
		s.binaries = map[uint64]*symbols.Binary{}
	}
	s.binaries[w.at(0)] = s.shared.Binary(symbols.Identity{
		Path: path, Size: int64(w.at(2)), Modified: int64(w.at(3)), BuildID: hex.EncodeToString(w.text(nil, 4)),
	})
}

func (s *stacks) add(w words) {
	stack := &Stack{ID: s.byID.count + 1, Truncated: w.at(1) != 0}
	for i := range int(min(w.at(2), uint64(len(w)/2))) {
		binary := s.binaries[w.at(3+2*i)]
		if binary == nil {
			stack.Truncated = true
			break
		}
		stack.sites = append(stack.sites, site{binary, w.at(4 + 2*i)})
	}
	s.byID.put(w.at(0), stack)
}

// at returns nil for id 0.
func (s *stacks) at(id uint64) *Stack {
	if id == 0 {
		return nil
	}
	return s.byID.at(id, nil)
}
