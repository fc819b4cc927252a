package hsa_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

const (
	coreSlots      = 125
	finalizerSlots = 6
	rocm7          = "3 6 2 74 14 13"
	rocm7Calls     = coreSlots + 74 + finalizerSlots + 14 + 7 + 1 + 13
)

// onTableHost runs the table host, which calls every slot in order, with its arguments given as one string.
func onTableHost(t *testing.T, arguments string, env ...string) *scenario.Run {
	t.Helper()
	args := []string{"--no-device", "--", "env"}
	args = append(append(args, env...), testenv.File(t, "testing/hsa/tablehost/table_host"))
	return scenario.Record(t, sim.Runtime{}, append(args, strings.Fields(arguments)...)...)
}

func TestEachLayoutIsWrappedWithinItsSize(t *testing.T) {
	for name, c := range map[string]struct {
		layout string
		calls  int // Beyond the core and finalizer tables, and the call that gets the aqlprofile table.
		amd    map[int]string
		notes  []string
	}{
		"ROCm 5.2": {"1 4 1 48 13 10", 48 + 13 + 10, map[int]string{
			16: "agent_memory_pool_get_info", 35: "queue_intercept_create", 47: "queue_cu_get_mask",
		}, nil},
		"ROCm 5.5": {"1 4 1 51 13 10", 51 + 13 + 10, map[int]string{
			35: "queue_intercept_create", 47: "spm_acquire", 50: "queue_cu_get_mask",
		}, nil},
		"ROCm 5.6": {"1 4 1 55 13 10", 55 + 13 + 10, map[int]string{
			16: "memory_async_copy_on_engine", 37: "queue_intercept_create", 49: "spm_acquire", 54: "portable_close_dmabuf",
		}, nil},
		"ROCm 6.0": {"2 4 2 67 13 10", 67 + 13 + 10, map[int]string{55: "vmem_address_reserve"}, nil},
		"ROCm 6.2": {"3 6 2 70 13 13", 70 + 13 + 7 + 13, map[int]string{68: "queue_get_info"}, nil},
		"ROCm 7.0": {rocm7, 74 + 14 + 7 + 13, map[int]string{71: "signal_wait_all"}, nil},
		"longer than we know": {
			"3 6 2 80 14 20", 74 + 14 + 7 + 13, map[int]string{71: "signal_wait_all"},
			[]string{"HSA's AMD table has 6 newer functions, which are not traced"},
		},
		"an unknown major version": {
			"3 6 3 74 14 13", 14 + 7 + 13, nil,
			[]string{"HSA's AMD table has the unknown major version 3, so its functions are not traced"},
		},
		"an unknown size under major version 1": {
			"1 4 1 53 13 10", 13 + 10, nil,
			[]string{"HSA's AMD table has an unknown layout of 53 entries, so its functions are not traced"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run := onTableHost(t, "l "+c.layout)

			names := run.Records.OfKind(trace.Call).Names()
			require.Len(t, names, coreSlots+finalizerSlots+1+c.calls)
			for slot, function := range c.amd {
				require.Equal(t, "hsa_amd_"+function, names[coreSlots+slot])
			}
			require.Contains(t, names, "hsa_ven_amd_aqlprofile_iterate_data")
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names)-1, "only the getter is called twice")
			require.Equal(t, c.notes, run.Trace.Processes[0].Notes)
		})
	}
}

func TestARootOfAnUnknownVersionIsLeftAlone(t *testing.T) {
	run := onTableHost(t, "l 4 6 2 74 14 13")

	require.Empty(t, run.Records)
	require.Equal(t, []string{"HSA's root table has the unknown major version 4, so its functions are not traced"},
		run.Trace.Processes[0].Notes)
}

func TestEachWayInWrapsOnceAndDisplacesNobody(t *testing.T) {
	profiler := testenv.File(t, "testing/hsa/tablehost/librocprofiler-sdk.so")
	const alone, beside = "registration: 0\n", "other profiler: hsa\nregistration: 0\n"
	for name, c := range map[string]struct {
		ways, stdout string
		env          []string
	}{
		"listed twice":                {"ltl", "", nil},
		"registered":                  {"rt", alone, nil},
		"registered and then listed":  {"rtl", alone, nil},
		"listed and then registered":  {"ltr", alone, nil},
		"with other tools to come":    {"rtl", "registration: 1\n", []string{"HSA_TOOLS_ROCPROFILER_V1_TOOLS="}},
		"with other tools turned off": {"rtl", "registration: 1\n", []string{"HSA_TOOLS_ROCPROFILER_V1_TOOLS=0"}},
		"listed after a restart":      {"rslt", alone, nil},
		"in place of a named library": {"rtl", beside, []string{"ROCPROFILER_REGISTER_LIBRARY=" + profiler}},
		"in place of the SDK":         {"rtl", beside, []string{"ROCP_TOOL_LIBRARIES=x", "LD_LIBRARY_PATH=" + filepath.Dir(profiler)}},
	} {
		t.Run(name, func(t *testing.T) {
			run := onTableHost(t, c.ways+" "+rocm7, c.env...)

			require.Equal(t, c.stdout+"other tool: 1 calls\n", run.Stdout)
			require.Len(t, run.Records, rocm7Calls)
		})
	}
}
