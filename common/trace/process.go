package trace

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/text"
	"github.com/gputrace/gputrace/common/trace/internal/clocks"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// State says how a process ended, and so whether its trace is whole.
type State uint8

// The states.
const (
	// Unknown is a process that did not exit and whose buffers cannot be found: it runs on another host, or died with
	// its launcher. Up to its last 100 ms are missing.
	Unknown State = iota
	// Running is a process that is alive on this host.
	Running
	// Exited is a process that called exit or returned from main.
	Exited
	// Stopped is a process that was killed, crashed, or called _exit or exec. All that it recorded is there.
	Stopped
)

func (s State) String() string { return [...]string{"unknown", "running", "exited", "stopped"}[s] }

// Process is one traced process. A process that calls exec is two.
type Process struct {
	// Path is its file.
	Path          string
	Host, Program string
	PID, PPID     int
	// Rank is its number in a parallel job, or -1. Ranks is the job's size, or 0. Job identifies the job, or is "".
	Rank, Ranks int
	Job         string
	State       State
	// Start and End bound the time during which it was traced.
	Start, End int64
	// APIs describes the runtimes that attached. Processes share equal descriptions.
	APIs    []*api.API
	Devices []*Device
	// Notes are the agent's remarks on what it could not trace.
	Notes []string
	// Pauses are in order and do not overlap. What a process did in one is unknown: it was not idle.
	Pauses []Pause

	chosenRanks string

	boot     string
	bootedAt int64 // On the wall clock.
	samples  []clocks.Sample
	clock    clocks.Host
	lost     [wire.LossReasons]uint64

	functions *functions
	blocks    []*block // In order of their earliest record.
	open      []openCall
	defined   definitions
	headStart headStart

	skipped   int64
	cutShort  bool
	badChunks atomic.Int64
	// blocksRead counts every reading of a block.
	blocksRead atomic.Int64
}

func (p *Process) setFacts(facts map[string]string) {
	number := func(key string) int64 {
		n, _ := strconv.ParseInt(facts[key], 10, 64)
		return n
	}
	p.Host, p.Program, p.PID, p.PPID = facts["host"], facts["program"], int(number("pid")), int(number("ppid"))
	p.Start = number("monotonic_ns")
	p.boot, p.bootedAt = facts["boot"], number("realtime_ns")-p.Start
	if p.boot == "" {
		p.boot = p.Host
	}
	place := FindPlace(func(key string) string { return facts[key] })
	p.Rank, p.Ranks, p.Job, p.chosenRanks = place.Rank, place.Ranks, place.Job, facts["GPUTRACE_RANKS"]
}

// setTimeline fixes the conversion of every clock, given what to add to this host's CLOCK_MONOTONIC.
func (p *Process) setTimeline(offset int64) {
	p.Start += offset
	p.End = p.Start
	for i := range p.samples {
		p.samples[i].NS += offset
		p.End = max(p.End, p.samples[i].NS)
	}
	p.clock, p.samples = clocks.NewHost(p.samples), nil
	clock := &p.clock
	for _, b := range p.blocks {
		b.start = min(clock.NS(b.earliest), never-1)
		p.Start, p.End = min(p.Start, b.start), max(p.End, clock.NS(b.latest))
	}
	for _, c := range p.open {
		p.Start, p.End = min(p.Start, clock.NS(c.Start)), max(p.End, clock.NS(c.Start))
	}
	p.defined.setTimeline(clock)
	p.setPauses(clock)
}

// Damage describes what was found wrong with the file so far, or is nil.
func (p *Process) Damage() error {
	var found []string
	if p.skipped > 0 {
		found = append(found, text.Plural(uint64(p.skipped), "byte is", "bytes are")+" unreadable")
	}
	if n := p.badChunks.Load(); n > 0 {
		found = append(found, text.Plural(uint64(n), "chunk is", "chunks are")+" corrupt")
	}
	if p.cutShort {
		found = append(found, "the file is cut short")
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("%w: %s; the rest was read", ErrDamaged, strings.Join(found, ", "))
}

// ErrDamaged is wrapped by what [Process.Damage] returns.
var ErrDamaged = errors.New("damaged")

var lossReasons = [wire.LossReasons]string{
	"the file system stalled", "the trace could not be written", "the trace reached its size limit",
	"a signal handler interrupted the recorder", "the agent had no memory", "unknown", "unknown", "unknown",
}

const damageReason = "the trace file is damaged"
