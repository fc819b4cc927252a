package hsa_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func TestRocminfoPrintsTheSameAndItsCallbacksAreNested(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		rocminfo, r := sim.Rocminfo(t, r.WithDevices(2))
		untraced, _ := r.Run(t, rocminfo)
		run := scenario.Record(t, r, "--", rocminfo)

		require.Equal(t, untraced, run.Stdout)
		require.Empty(t, run.Stderr)
		require.Empty(t, run.Trace.Processes[0].Notes)
		iterations := run.Records.Named("hsa_iterate_agents")
		require.Len(t, iterations, 1)
		var arguments strings.Builder
		for _, query := range run.Records.Named("hsa_agent_get_info") {
			require.Equal(t, iterations[0].Correlation, query.Parent)
			arguments.Write(query.Call.AppendArgs(nil, api.Text))
		}
		require.Equal(t, 2, strings.Count(arguments.String(), `"Simulated AMD GPU"`))
	})
}

func TestEveryStartOfTheRuntimeIsTraced(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := record(t, r, "restarts")

		require.Len(t, matchLedger(t, run), 6)
		require.Equal(t, []string{"start0", "start1", "start2"}, run.Records.OfKind(trace.Kernel).Names())
		require.Len(t, run.Records.Named("hsa_shut_down"), 4)
		require.Len(t, run.Records.Named("hsa_init"), 1, "only a nested start is a call through the table")
		require.Len(t, run.Trace.Processes[0].Devices, 1)
	})
}

func TestTheLoaderTableIsWrappedAsFarAsTheRuntimeFillsIt(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := record(t, r, "loader_table")

		calls := run.Records.Where(func(r *trace.Record) bool { return strings.HasPrefix(r.Name, "hsa_ven_") })
		require.Equal(t, []string{"hsa_ven_amd_loader_query_host_address", "hsa_ven_amd_loader_query_executable"}, calls.Names())
	})
}

func TestAnotherToolsInterceptQueueWorksAndIsTimed(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := record(t, r, "intercepted")

		require.Equal(t, "20 kernels seen\n", run.Stdout)
		require.Len(t, matchLedger(t, run), 20)
	})
}

func TestWorkOnAQueueFromAnUnknownFunctionIsSaidToBeMissing(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := record(t, r, "intercepted", "unseen")

		require.Equal(t,
			[]string{"an HSA queue was made by a function that is not traced, so the work submitted to it is missing"},
			run.Trace.Processes[0].Notes)
	})
}

func TestQueuesThatAreMadeAndDrivenAsAfterROCm7AreTimed(t *testing.T) {
	r := sim.HSA(t)[1].With("HSA_TOOLS_LIB=libhsa_newer.so")
	untraced, _ := r.Run(t, program(t, "newer_queues"))
	run := record(t, r, "newer_queues")

	require.Contains(t, untraced, "status 0x1001\nasked for 4096 bytes, got 64 packets\nasked for 6400 bytes, got 0 packets\n")
	require.Equal(t, untraced, run.Stdout)
	require.Equal(t, "metadata ring: no\n", run.Stderr)
	require.Len(t, matchLedger(t, run), 201)
	require.Equal(t, [3]uint64{1024, 4, 1}, run.Records.Named("clustered")[0].Work.Grid)
	require.Equal(t, []string{
		"HSA's AMD table has 19 newer functions, which are not traced", "the copies of hsa_amd_memory_async_batch_copy are missing",
	}, run.Trace.Processes[0].Notes)
}

func TestWithoutDeviceTimingOnlyCallsAreRecorded(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--no-device", "--", program(t, "demo"))

		require.Equal(t, run.Records, run.Records.OfKind(trace.Call))
		require.Len(t, run.Records.Named("hsa_signal_store_screlease"), 150)
	})
}

const probe = "hsa/probe/gputrace-probe-hsa"

func TestTheProbeCopiesOnEachGPUWithinItsOwnTimes(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r.WithDevices(2), "--", testenv.File(t, probe))

		lines := strings.Split(strings.TrimSpace(run.Stdout), "\n")
		require.Len(t, lines, 3)
		require.Regexp(t, `^{"library":".*libhsa-runtime64.so.1","version":"1\.(5|13)\.0"}$`, lines[0])
		matches := matchLedger(t, run)
		require.Len(t, matches, 4)
		for i, m := range matches {
			var gpu struct {
				Ordinal, Copies int
				Verified        bool
				Start           int64 `json:"start_ns"`
				End             int64 `json:"end_ns"`
			}
			require.NoError(t, json.Unmarshal([]byte(lines[1+i/2]), &gpu))
			require.True(t, gpu.Verified)
			require.Equal(t, gpu.Ordinal, m.Record.Work.Queue.Device.Ordinal)
			require.True(t, gpu.Start <= m.Record.Start && m.Record.End <= gpu.End, "%+v %+v", gpu, m.Record)
		}
	})
}

func TestTheProbeSaysWhenTheRuntimeIsUnusable(t *testing.T) {
	// This stand-in fails to start, as the runtime does on a machine with no driver.
	driverless := testenv.File(t, "testing/hsa/tablehost/libhsa-runtime64.so.1")
	_, err := sim.Runtime{}.With("LD_PRELOAD=" + driverless).Command(testenv.File(t, probe)).Output()

	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	require.Equal(t, 3, exit.ExitCode())
	require.Equal(t, "hsa_init failed with status 0x1008: no AMD GPU driver, or no access to /dev/kfd\n", string(exit.Stderr))
}
