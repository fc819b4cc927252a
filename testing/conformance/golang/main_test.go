// Package golang_test holds the Go API to its documented rules, under the race detector. The tests run as a Go program
// that traces its own cgo calls, once on each runtime with no launcher, and once under `gputrace record`.
package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/conformance/golang/adapter"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
	"github.com/gputrace/gputrace/tracerapi"
)

// inner is the environment in which this binary is the traced program.
func inner(a scenario.Adapter) sim.Runtime {
	return a.With("ADAPTER="+a.Library, "POLL="+a.Poll, "WAIT="+a.Wait, "GO_TEST_WRAP=0", "XML_OUTPUT_FILE=", "GO_TEST_RUN_FROM_BAZEL=")
}

func TestTheGoSuite(t *testing.T) {
	if library := os.Getenv("ADAPTER"); library != "" {
		runSuite(t, library)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		r := inner(a).With("VERSION=" + strings.Fields(scenario.Output(t, "version"))[1])
		out, err := r.With("PATH="+filepath.Dir(testenv.File(t, scenario.Installed))).Command(self, "-test.v", "-test.run=GoSuite").CombinedOutput()
		require.NoError(t, err, "%s", out)
		for name := range suite {
			require.Contains(t, string(out), fmt.Sprintf("--- PASS: TestTheGoSuite/%s ", name))
		}

		run := scenario.Record(t, r, "--", self, "-test.run=GoSuite")
		require.Len(t, run.Trace.Processes, 1)
		require.NotEmpty(t, run.Records.Named(a.Poll))
		require.Equal(t, []string{"loose", "step", "seen"}, run.Records.OfKind(trace.Range, trace.Mark).Names())
		require.Equal(t, "step", run.Records.OfKind(trace.Kernel)[0].Scope.Name)
	})
}

func TestAProgramMayFirstUseTheAPIAfterItsRuntimeHasStarted(t *testing.T) {
	if library := os.Getenv("ADAPTER"); library != "" {
		adapter.Start(library)
		var launches, delivered atomic.Int64
		tracer(t, tracerapi.KernelLaunch.ID(), counting(&launches), nil)
		_, err := tracerapi.NewBuffer(tracerapi.BufferOptions{Device: true, Deliver: func(b tracerapi.Batch) { delivered.Add(int64(b.Len)) }})
		require.NoError(t, err)
		adapter.Work()
		require.EqualValues(t, 1, launches.Load())
		require.NoError(t, tracerapi.Finalize())
		require.GreaterOrEqual(t, delivered.Load(), int64(3))
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	only := "-test.run=" + t.Name()
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		scenario.Record(t, inner(a), "--no-device", "--", self, only)

		tool := testenv.File(t, "testing/conformance/programs/libtool_a.so")
		require.Contains(t, scenario.Record(t, inner(a), "--tool", tool, "--", self, only).Stderr, "finalize a")
	})
}
