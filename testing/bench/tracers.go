package main

import (
	"fmt"
	"strconv"

	"github.com/gputrace/gputrace/testing/bench/reported"
)

const (
	cTool  = "testing/bench/programs/libctool.so"
	goTool = "testing/bench/gotool/libgotool.so"
)

// What a tool can be asked for, besides a number of tracers.
const (
	noTracers = -1
	buffered  = 0
)

// withTool is a loop that writes no trace, with a tool that counts its calls.
func (b *bench) withTool(l loop, tool string, tracers int) *trial {
	const script = `settings=$("$0" env --no-trace --tool "$1") && eval "$settings" && shift && exec "$@"`
	callbacks := max(0, 2*tracers)
	if tracers == buffered {
		callbacks = 1
	}
	j := b.job(l).under("sh", "-c", script, b.gputrace, b.file(tool)).with("BENCH_TRACERS=" + strconv.Itoa(tracers))
	return b.trial(l.under(tool, strconv.Itoa(tracers)), b.checked(j, calledBack(callbacks)))
}

func tracerRows(b *bench) []row {
	const calls, several, most = 2 * loopCalls, 4, 64
	zel := b.loop(b.levelZero, "zeltracer", 1, calls)
	zelTracer := added(b.trial(zel.name, b.checked(b.job(zel), calledBack(2))), b.untraced(b.loop(b.levelZero, "strided", 1, calls))).as("zelTracer")

	bare := b.loop(vendor{}, "crossings", 1, calls)
	bare.program = "testing/bench/programs/crossings"
	crossings := loopTime(b.trial("crossings", b.checked(b.job(bare).with("BENCH_LIBRARY="+b.file(goTool))))).as("two bare crossings")

	var rows []row
	for _, v := range b.vendors() {
		l := b.loop(v, "strided", 1, calls)
		cost := func(tool string, tracers int) figure { return added(b.withTool(l, tool, tracers), b.untraced(l)) }
		pair := v.Vendor + ", C prolog and epilog"
		rows = append(rows, row{pair, inNS, cost(cTool, 1), zelTracer, fraction(9)})
		if v.Vendor == b.hsa.Vendor {
			rows = append(rows, row{pair, inNS, cost(cTool, 1), added(b.roctracerCallbacks(l), b.untraced(l)).as("roctracer"), fraction(2)})
		}
		allocations := per(b.withTool(l, goTool, several), reported.Allocations, reported.Iterations)
		rows = append(rows,
			row{fmt.Sprintf("%s, %d C tracers", v.Vendor, several), inNS, cost(cTool, several), zelTracer, noTarget},
			row{v.Vendor + ", Go prolog and epilog", inNS, cost(goTool, 1), crossings, times(1.2)},
			row{fmt.Sprintf("%s, %d Go tracers", v.Vendor, several), inNS, cost(goTool, several), crossings, times(1.3)},
			row{fmt.Sprintf("%s, %d Go tracers", v.Vendor, most), inNS, cost(goTool, most), crossings, times(1.3)},
			row{fmt.Sprintf("%s, %d Go tracers", v.Vendor, most), inNS, cost(goTool, most), cost(cTool, most).as("as many in C"), noTarget},
			row{v.Vendor + ", Go allocations a call", counted, allocations, figure{}, noTarget},
			row{v.Vendor + ", buffered to C", inNS, cost(cTool, buffered), zelTracer, times(1)},
			row{v.Vendor + ", buffered to Go", inNS, cost(goTool, buffered), zelTracer, times(1)})
	}
	return rows
}
