package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gputrace/gputrace/testing/bench/reported"
)

// A reader is a way to read a trace.
type reader struct {
	name string
	// args come before the trace's path. With none, it is package trace.
	args  string
	cores int
	// prints is what it prints for each record. If that is "", it writes outputFile.
	prints string
}

var (
	reportOnOne = reader{"report, one core", "report -o output", 1, ""}
	reportOnTwo = reader{"report, two cores", "report -o output", 2, ""}
	readPackage = reader{"package trace", "", 2, ""}
	dumpText    = reader{"dump", "dump", 2, "\n"}
	perfetto    = reader{"export to Perfetto", "export --format perfetto -o output", 2, ""}
	parquet     = reader{"export to Parquet", "export --format parquet -o output", 2, ""}

	mainReaders = []reader{reportOnOne, reportOnTwo, readPackage, dumpText, perfetto, parquet}
	allReaders  = slices.Concat(mainReaders, []reader{
		{"report as HTML", "report --format html -o output", 2, ""},
		{"report, filtered", "report --name *Copy* -o output", 2, ""},
		{"dump as JSON lines", "dump --format jsonl", 2, "\n"},
		{"export to Chrome JSON", "export --format chrome", 2, `"ph"`},
		{"export to pprof", "export --format pprof -o output", 2, ""},
		{"export to CSV", "export --format csv", 2, "\n"},
	})
)

// The sizes of inputs, in calls.
const (
	tinyInput  = 1e3
	smallInput = 1e6
	largeInput = 10e6
	hugeInput  = 100e6
)

func (b *bench) read(r reader, in *input) *trial {
	j := job{argv: slices.Concat([]string{b.gputrace}, strings.Fields(r.args), []string{in.path}), cores: r.cores, silenced: true}
	switch {
	case r.args == "":
		j.argv[0] = b.file("testing/bench/readall/readall_/readall")
		return b.reading(in, r.name, j, func(_ string, f reported.Figures) error { return f.Expect(reported.Records, f[inputRecords]) })
	case (r == reportOnOne || r == reportOnTwo) && in.records <= b.scaled(largeInput):
		return b.reading(in, r.name, j, wroteSomething).at(usual)
	case r.prints == "":
		return b.reading(in, r.name, j, wroteSomething)
	case in.records > b.scaled(smallInput):
		return b.reading(in, r.name, j)
	}
	return b.reading(in, r.name, j, printsEach(j, r.prints))
}

func wroteSomething(_ string, f reported.Figures) error {
	if f[reported.Bytes] == 0 {
		return errors.New("it wrote nothing")
	}
	return nil
}

// traceOf is the input that a trial of a loop makes.
func (b *bench) traceOf(l loop, t *trial) *input {
	if t == nil {
		return nil
	}
	return b.input(t.name, l.timed, t.run)
}

// babeltrace reads LTTng's trace of a loop.
func (b *bench) babeltrace(in *input, format string) figure {
	label := "babeltrace2 -o " + format
	if in == nil {
		return figure{label: label}
	}
	as := func(format string) job {
		return job{argv: []string{b.file(lttngScript), "babeltrace2", "-o", format, in.path}, silenced: true}
	}
	var checks []check
	if format == "text" {
		checks = append(checks, printsEach(as(format), "gputrace_bench:exit"))
	}
	return timeEach(b.reading(in, label, as(format), checks...)).as(label)
}

// timeEach is the time of a whole command, for each record that it read.
func timeEach(t *trial) figure {
	f := per(t, reported.Wall, inputRecords)
	f.cpu = per(t, reported.CPU, inputRecords).value
	return f
}

func wallTime(t *trial) figure {
	f := least(t, reported.Wall)
	f.cpu = least(t, reported.CPU).value
	return f
}

// A workload gives traces of so many calls, and LTTng's trace of a small one.
type workload struct {
	name  string
	trace func(calls int) *input
	peer  *input
}

func (b *bench) workload(name string, loopOf func(calls int) loop, record func(loop) *trial) workload {
	traces, small := map[int]*input{}, loopOf(smallInput)
	return workload{name, func(calls int) *input {
		if l := loopOf(calls); traces[calls] == nil {
			traces[calls] = b.traceOf(l, record(l))
		}
		return traces[calls]
	}, b.traceOf(small, b.underLTTng(small))}
}

// stridedWorkload has the loop of calls that the targets were set for.
func (b *bench) stridedWorkload() workload {
	return b.workload("strided", func(calls int) loop { return b.loop(b.levelZero, "strided", 1, calls) }, b.callsOnly)
}

// mixedWorkload has several threads, device work and ranges.
func (b *bench) mixedWorkload() workload {
	return b.workload("mixed", func(calls int) loop { return b.mixed(4, calls) }, func(l loop) *trial { return b.recorded(l, everyCallAndLaunch) })
}

// mixedCallsWorkload has no device work, and so just what LTTng's trace has.
func (b *bench) mixedCallsWorkload() workload {
	return b.workload("mixed calls", func(calls int) loop { return b.mixed(4, calls) }, b.callsOnly)
}

// speedRows time each reader at the larger size, where starting up counts least.
func (b *bench) speedRows(w workload, readers []reader) []row {
	dummy, text := b.babeltrace(w.peer, "dummy"), b.babeltrace(w.peer, "text")
	each := func(r reader) figure { return timeEach(b.read(r, w.trace(largeInput))) }
	var rows []row
	for _, r := range readers {
		add := func(peer figure, t target) { rows = append(rows, row{w.name + ", " + r.name, inNS, each(r), peer, t}) }
		switch r {
		case reportOnOne:
			add(dummy, fraction(20))
		case reportOnTwo:
			add(each(reportOnOne).as("one core"), fraction(1.8))
		case dumpText:
			add(text, fraction(5))
		case perfetto, parquet:
			add(limit("3 million a second", 1e9/3e6), times(1))
		default:
			add(dummy, noTarget)
		}
	}
	if !slices.Contains(readers, perfetto) {
		return rows
	}
	size := func(r reader) figure { return per(b.read(r, w.trace(largeInput)), reported.Bytes, inputRecords) }
	return append(rows,
		row{w.name + ", size for Perfetto", inBytes, size(perfetto), limit("a third of unitrace's 156 B", 156.0/3), times(1)},
		row{w.name + ", size as Parquet", inBytes, size(parquet), figure{}, noTarget})
}

// growthRows set a reader's time and memory on one trace beside those on a tenth of it.
func (b *bench) growthRows(w workload, r reader, calls int) []row {
	small, large := w.trace(calls/10), w.trace(calls)
	name, beside := fmt.Sprintf("%s, %s, %s", w.name, r.name, amount(large.records)), "at "+amount(small.records)
	peak := func(in *input) figure { return least(b.read(r, in), reported.Peak) }
	return []row{
		{name + ", time", inMS, wallTime(b.read(r, large)), wallTime(b.read(r, small)).as(beside), times(11)},
		{name + ", memory", inMiB, peak(large), sameMemory(peak(small)).as(beside + ", with slack"), times(1)},
	}
}

// sameMemory allows for the collector, under which a Go program's peak wanders, but never for more than 256 MiB.
func sameMemory(f figure) figure {
	peak := f.value
	f.value = func() float64 { return min(peak()*1.25+8*mib, 256*mib) }
	return f
}

func readingRows(b *bench) []row {
	strided, mixed := b.stridedWorkload(), b.mixedWorkload()
	rows := slices.Concat(b.speedRows(strided, mainReaders), b.speedRows(b.mixedCallsWorkload(), mainReaders[:2]),
		b.speedRows(mixed, allReaders))
	for _, r := range mainReaders[1:] {
		rows = append(rows, b.growthRows(strided, r, largeInput)...)
	}
	for _, r := range allReaders[1:] {
		rows = append(rows, b.growthRows(mixed, r, largeInput)...)
	}
	tiny := mixed.trace(tinyInput)
	rows = append(rows, b.growthRows(strided, reportOnTwo, hugeInput)...)
	return append(rows, row{"mixed, report, " + amount(tiny.records), inMS, wallTime(b.read(reportOnTwo, tiny)), figure{}, noTarget})
}
