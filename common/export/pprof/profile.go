package pprof

import (
	"cmp"
	"io"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gputrace/gputrace/common/export/internal/proto"
	"github.com/gputrace/gputrace/common/text"
)

// The fields of pprof's messages (proto/profile.proto) that an export uses.
const (
	profileSampleType  = 1
	profileSample      = 2
	profileMapping     = 3
	profileLocation    = 4
	profileFunction    = 5
	profileString      = 6
	profileDuration    = 10
	profilePeriodType  = 11
	profileDefaultType = 14

	valueType = 1
	valueUnit = 2

	sampleLocation = 1
	sampleValue    = 2
	sampleLabel    = 3
	labelKey       = 1
	labelText      = 2

	anyID               = 1
	mappingHasFunctions = 7
	mappingHasInlined   = 10
	locationMapping     = 2
	locationLine        = 4
	lineFunction        = 1
	lineNumber          = 2
	functionName        = 2
	functionFile        = 4
)

const onlyMapping = 1

type place struct {
	function, file string
	line           int
}

// profile writes each string, function, location and sample as it comes. Package pprof/profile would need all of them
// in memory at once, at over 400 bytes a sample.
type profile struct {
	zip     *gzip.Writer
	err     error
	pending proto.Message
	sample  proto.Message

	strings              map[string]uint64
	functions, locations map[place]uint64
}

func newProfile(w io.Writer, duration int64) *profile {
	p := &profile{zip: gzip.NewWriter(w), strings: map[string]uint64{}, functions: map[place]uint64{}, locations: map[place]uint64{}}
	p.string("")
	launches := proto.Message{}.Uint(valueType, p.string("launches")).Uint(valueUnit, p.string("count"))
	gpu := proto.Message{}.Uint(valueType, p.string("gpu")).Uint(valueUnit, p.string("nanoseconds"))
	mapping := proto.Message{}.Uint(anyID, onlyMapping)
	for has := protowire.Number(mappingHasFunctions); has <= mappingHasInlined; has++ {
		mapping = mapping.Uint(has, 1) // There is nothing left to symbolise.
	}
	p.pending = p.pending.Nested(profileSampleType, launches).Nested(profileSampleType, gpu).Nested(profilePeriodType, gpu).
		Uint(profileDefaultType, p.strings["gpu"]).Uint(profileDuration, uint64(duration)).Nested(profileMapping, mapping)
	return p
}

func (p *profile) string(s string) uint64 {
	index, known := p.strings[s]
	if !known {
		index = uint64(len(p.strings))
		p.strings[s], p.pending = index, p.pending.Text(profileString, s)
	}
	return index
}

// function leaves the system name empty, or pprof would simplify the name, and so merge a template's instances. Names
// are made printable because pprof sends them to the terminal as they are.
func (p *profile) function(at place) uint64 {
	if at.line = 0; p.functions[at] == 0 {
		id := uint64(len(p.functions) + 1)
		function := proto.Message{}.Uint(anyID, id).
			Uint(functionName, p.string(text.Printable(at.function))).Uint(functionFile, p.string(text.Printable(at.file)))
		p.functions[at], p.pending = id, p.pending.Nested(profileFunction, function)
	}
	return p.functions[at]
}

func (p *profile) location(at place) uint64 {
	id := p.locations[at]
	if id == 0 {
		id = uint64(len(p.locations) + 1)
		line := proto.Message{}.Uint(lineFunction, p.function(at)).Uint(lineNumber, uint64(at.line))
		location := proto.Message{}.Uint(anyID, id).Uint(locationMapping, onlyMapping).Nested(locationLine, line)
		p.locations[at], p.pending = id, p.pending.Nested(profileLocation, location)
	}
	return id
}

func (p *profile) addLabel(sample proto.Message, key, value string) proto.Message {
	sample, label := sample.Open(sampleLabel)
	return sample.Uint(labelKey, p.string(key)).Uint(labelText, p.string(value)).Close(label)
}

func (p *profile) addSample(places []place, s *sample) {
	m := p.sample[:0]
	for _, at := range places {
		m = m.Uint(sampleLocation, p.location(at))
	}
	m = p.addLabel(m.Uint(sampleValue, uint64(s.launches)).Uint(sampleValue, uint64(s.ns)), "device", s.device)
	if s.rank >= 0 {
		m = p.addLabel(m, "rank", strconv.Itoa(s.rank))
	}
	if p.sample, p.pending = m, p.pending.Nested(profileSample, m); len(p.pending) >= 64<<10 {
		p.write()
	}
}

func (p *profile) write() {
	_, p.err = p.zip.Write(p.pending) // An error sticks.
	p.pending = p.pending[:0]
}

func (p *profile) close() error {
	p.write()
	return cmp.Or(p.err, p.zip.Close())
}
