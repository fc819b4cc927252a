// Package pprof writes device time by host stack, as a profile for `go tool pprof` and other flame graph viewers.
package pprof

import (
	"io"
	"slices"

	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/symbols"
	"github.com/gputrace/gputrace/common/trace"
)

// A program may give each range a name of its own. Once there are so many paths, new ranges share one frame.
const (
	mostPaths   = 50_000
	otherRanges = "(other ranges)"
)

// mostSamples bounds memory. When there are so many they are written, and pprof adds up those that then come again.
const mostSamples = 1 << 15

// Write writes a sample for each way in which finished work was launched. From the root, its frames are the ranges,
// the host stack if one was recorded, the launching call, and the work.
func Write(w io.Writer, v *filter.View) error {
	b := newBuilder(w, v.End-v.Start)
	if err := timeline.Walk(v, b); err != nil {
		return err
	}
	return b.close()
}

// path is the names of some nested ranges. There is one *path for each.
type path struct {
	name   string
	parent *path
}

type sampleKey struct {
	ranges             *path
	stack              *trace.Stack
	call, work, device string
	rank               int
}

type sample struct {
	sampleKey
	launches, ns int64
}

type builder struct {
	out     *profile
	paths   map[path]*path
	samples []sample
	index   map[sampleKey]int
	places  []place

	lastScope *trace.Scope
	lastPath  *path
}

func newBuilder(w io.Writer, duration int64) *builder {
	return &builder{out: newProfile(w, duration), paths: map[path]*path{}, index: map[sampleKey]int{}}
}

func (b *builder) close() error {
	b.flush()
	return b.out.close()
}

func (b *builder) BeginProcess(*timeline.Process)          {}
func (b *builder) AddTrack(*timeline.Track)                {}
func (b *builder) SetLevel(*timeline.Track, int64, uint64) {}
func (b *builder) EndProcess()                             {}

func (b *builder) AddSlice(s *timeline.Slice) error {
	if !s.Kind.OnDevice() || s.Unfinished {
		return nil
	}
	if s.Scope != b.lastScope {
		b.lastScope, b.lastPath = s.Scope, b.path(s.Scope)
	}
	key := sampleKey{
		ranges: b.lastPath, stack: s.Stack, work: timeline.Label(s.Record), device: s.Track.Device.Label, rank: s.Process.Rank,
	}
	if s.Launcher != nil {
		key.call = s.Launcher.Name
	}
	i, known := b.index[key]
	if !known {
		i = len(b.samples)
		b.index[key], b.samples = i, append(b.samples, sample{sampleKey: key})
	}
	b.samples[i].launches++
	if b.samples[i].ns += s.Total; len(b.samples) == mostSamples {
		b.flush()
	}
	return b.out.err
}

func (b *builder) flush() {
	for i := range b.samples {
		s := &b.samples[i]
		b.out.addSample(b.placesOf(s.sampleKey), s)
	}
	b.samples = b.samples[:0]
	clear(b.index)
}

func (b *builder) path(s *trace.Scope) *path {
	if s == nil {
		return nil
	}
	key := path{s.Name, b.path(s.Parent)}
	if b.paths[key] == nil && len(b.paths) >= mostPaths {
		key.name = otherRanges
	}
	if b.paths[key] == nil {
		b.paths[key] = new(key)
	}
	return b.paths[key]
}

// placesOf returns a sample's frames, innermost first. They are valid until the next call.
func (b *builder) placesOf(key sampleKey) []place {
	var frames []symbols.Frame
	if key.stack != nil {
		frames = key.stack.Frames()
	}
	b.places = append(b.places[:0], place{function: key.work})
	if key.call != "" && !slices.ContainsFunc(frames, func(f symbols.Frame) bool { return f.Function == key.call }) {
		b.places = append(b.places, place{function: key.call})
	}
	for _, f := range frames {
		b.places = append(b.places, place{f.Name(), f.File, f.Line})
	}
	for r := key.ranges; r != nil; r = r.parent {
		b.places = append(b.places, place{function: r.name})
	}
	return b.places
}
