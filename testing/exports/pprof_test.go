package exports_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/text"
	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/exports/exporttest"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/testenv"
)

// askPprof runs the program that `go tool pprof` is a copy of.
func askPprof(t *testing.T, profile string, flags ...string) string {
	pprof := exec.Command(testenv.File(t, "../com_github_google_pprof/pprof_/pprof"), append(flags, "-unit=ns", profile)...)
	pprof.Env = []string{"HOME=" + t.TempDir()}
	return testenv.Output(t, pprof)
}

func TestPprofChargesEachKernelItsTime(t *testing.T) {
	job := exporttest.Job(t)
	_, records := scenario.ReadTrace(t, job)
	totals := map[string]int64{}
	for _, r := range records.OfKind(trace.Kernel).Where(func(r *trace.Record) bool { return !r.Unfinished }) {
		totals[text.Printable(r.Name)] += r.Total
	}
	var want, got []string
	for name, total := range totals {
		want = append(want, fmt.Sprint(total, " ", name))
	}
	top := askPprof(t, exporttest.Export(t, job, "pprof"), "-top", "-nodefraction=0")
	for _, line := range regexp.MustCompile(`(?m)^ *(\d+)ns +\S+ +\S+ +\S+ +\S+  (.*)$`).FindAllStringSubmatch(top, -1) {
		if !strings.HasPrefix(line[2], "copy ") {
			got = append(got, line[1]+" "+line[2])
		}
	}
	requireSame(t, want, got, "kernels")
}

func TestPprofsFramesSayHowWorkWasLaunched(t *testing.T) {
	for name, c := range map[string]struct {
		flags  []string
		frames string
	}{
		"ranges and the call": {nil, `adam_update zeCommandListAppendLaunchKernel optimizer step -`},
		"and the host stack":  {[]string{"--stacks"}, `adam_update zeCommandListAppendLaunchKernel (gpu_launch )?run_phase main .*optimizer step -`},
	} {
		t.Run(name, func(t *testing.T) {
			profile := exporttest.Export(t, exporttest.Record(t, nil, c.flags, "training", "2"), "pprof")
			traces := askPprof(t, profile, "-traces", "-focus=adam_update", "-tagfocus=device=levelzero:0", "-sample_index=launches")
			require.Regexp(t, " 2(ns)? "+c.frames, strings.Join(strings.Fields(traces), " "))
		})
	}
}
