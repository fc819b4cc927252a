package jobs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/robustness/subject"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
)

// launch returns the start of a command that runs the rest once for each rank, with variables in which $r is the rank.
// It prints the ranks' failures.
func launch(ranks, variables string) []string {
	return []string{"sh", "-c", fmt.Sprintf(`for r in %s; do { %s "$@" || echo "status $?"; } & done; wait`, ranks, variables), "sh"}
}

const slurm = "SLURM_JOB_ID=77 SLURM_STEP_ID=2 SLURM_NTASKS=3 SLURM_PROCID=$r "

func newRun(t *testing.T) *subject.Run {
	t.Helper()
	return subject.New(t, scenario.NewestAdapters(t)[1]).Setenv("SILENT=1")
}

func onEachVendor(t *testing.T, test func(t *testing.T, run *subject.Run)) {
	t.Helper()
	t.Parallel()
	for _, a := range scenario.NewestAdapters(t) {
		t.Run(a.Name, func(t *testing.T) { test(t, subject.New(t, a).Setenv("SILENT=1")) })
	}
}

func TestEachLaunchersRankAndJobAreRecognised(t *testing.T) {
	t.Parallel()
	const outerSlurm = "SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_NTASKS=1 SLURM_PROCID=0 "
	for name, c := range map[string]struct {
		variables, job string
		size           int
	}{
		"Slurm":                           {slurm, "77.2", 3},
		"Slurm from an interactive shell": {slurm + "SLURM_PTY_PORT=1 setsid -w", "77.2", 3},
		"Slurm with PMIx":                 {slurm + "PMIX_RANK=$r PMIX_NAMESPACE=slurm.pmix.77.2", "77.2", 3},
		"Slurm with PMI-2":                {slurm + "PMI_RANK=$r PMI_SIZE=3 PMI_JOBID=77.2", "77.2", 3},
		"PALS":                            {"PALS_RANKID=$r PALS_APID=a-b PMI_RANK=$r PMI_SIZE=3", "a-b", 3},
		"PALS with PMIx":                  {"PALS_RANKID=$r PALS_APID=a-b PMIX_RANK=$r PMIX_NAMESPACE=a-b", "a-b", 0},
		"PMI inside Slurm":                {outerSlurm + "PMI_RANK=$r PMI_SIZE=3", "", 3},
		"PMIx, with no size":              {"PMIX_RANK=$r PMIX_NAMESPACE=prterun/1@1", "prterun/1@1", 0},
		"torchrun inside srun":            {outerSlurm + "RANK=$r WORLD_SIZE=3 TORCHELASTIC_RUN_ID=none TORCHELASTIC_RESTART_COUNT=0", "none", 3},
	} {
		t.Run(name, func(t *testing.T) {
			onEachVendor(t, func(t *testing.T, run *subject.Run) {
				run.Start(t, launch("0 1 2", c.variables), run.Record(t, "--ranks", "0,2"), subject.Case(t, "works_together", "3")).Succeed(t).Read(t)
				require.Empty(t, run.Stdout, run.Stderr)
				require.Equal(t, 1, summaries(run), run.Stderr)
				var places []trace.Place
				for _, p := range run.Trace.Processes {
					places = append(places, trace.Place{Rank: p.Rank, Ranks: p.Ranks, Job: p.Job})
				}
				require.Equal(t, []trace.Place{{Rank: 0, Ranks: c.size, Job: c.job}, {Rank: 2, Ranks: c.size, Job: c.job}}, places)
			})
		})
	}
}

func TestAProcessThatIsNoRankIsTraced(t *testing.T) {
	t.Parallel()
	const task0 = "SLURM_JOB_ID=77 SLURM_NTASKS=3 SLURM_PROCID=0 "
	for name, variables := range map[string]string{
		"sbatch":            task0,
		"no number":         "PMI_RANK=first PMI_SIZE=2",
		"a negative number": "RANK=-1 WORLD_SIZE=2",
		"salloc":            task0 + "SLURM_STEP_ID=4294967290",
		"srun --pty":        task0 + "SLURM_STEP_ID=0 SLURM_PTY_PORT=1 " + subject.Program(t, "on_a_terminal"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := newRun(t)
			run.Start(t, launch("0", variables), run.Record(t, "--ranks", "1"), subject.Case(t, "works")).Succeed(t).RequireWhole(t).RequireTidy(t)
			require.Equal(t, []int{-1}, ranks(run.Trace))
		})
	}
}

func TestWithNoNameTheRanksOfEachRunAgreeOnOne(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	for _, name := range []string{"job.trace", "job-2.trace"} {
		run := newRun(t)
		run.Dir = filepath.Join(work, name)
		run.Start(t, launch("0 1 2", "PMI_RANK=$r PMI_SIZE=3"), []string{"env", "-C", work, subject.Gputrace(t), "record", "--"}, subject.Case(t, "works"))
		require.Equal(t, []int{0, 1, 2}, ranks(run.Succeed(t).RequireWhole(t).Trace))
	}
}

func TestNoOtherRunJoinsAJobThatWasKilled(t *testing.T) {
	t.Parallel()
	killed := newRun(t)
	killed.Start(t, launch("0 1", "PMI_RANK=$r PMI_SIZE=3 PMI_JOBID=a"), killed.Record(t), subject.Case(t, "hangs")).AwaitOutput(t, "hanging\nhanging")
	require.NoError(t, killed.SignalGroup(syscall.SIGKILL))
	killed.Wait(t).AwaitEnd(t)
	for name, variables := range map[string]string{
		"the same rank": "PMI_RANK=1 PMI_SIZE=3 PMI_JOBID=a",
		"another job":   "PMI_RANK=2 PMI_SIZE=3 PMI_JOBID=b",
		"another size":  "PMI_RANK=2 PMI_SIZE=4 PMI_JOBID=a",
		"no job":        "",
	} {
		run := newRun(t).Start(t, launch("0", variables), killed.Record(t), subject.Case(t, "works")).Wait(t)
		require.Equal(t, "status 125\n", run.Stdout, name)
	}
	require.Equal(t, []int{0, 1}, ranks(killed.RequireWhole(t).Trace))
	require.Contains(t, scenario.Output(t, "report", killed.Dir), "no trace of rank 2 of 3 in job a")
}

func TestARestartByTorchrunGetsATraceOfItsOwn(t *testing.T) {
	t.Parallel()
	first, second := newRun(t), newRun(t)
	const torchrun = "RANK=$r WORLD_SIZE=2 TORCHELASTIC_RESTART_COUNT="
	first.Start(t, launch("0 1", torchrun+"0"), first.Record(t), subject.Case(t, "aborts")).Wait(t).RequireWhole(t)
	second.Dir = first.Dir + ".restart-1"
	second.Start(t, launch("0 1", torchrun+"1"), first.Record(t), subject.Case(t, "works")).Wait(t).RequireWhole(t)
}

func TestNodesThatCountTorchrunsRestartsDifferentlyStillShareEach(t *testing.T) {
	t.Parallel()
	// Only a node whose own worker failed counts a restart, and none counts one for a node that joins.
	const torchrun = "RANK=$r TORCHELASTIC_RUN_ID=a GROUP_WORLD_SIZE=2 "
	first := newRun(t)
	for i, attempt := range []struct{ ranks, variables string }{
		{"0 1", "WORLD_SIZE=2 TORCHELASTIC_RESTART_COUNT=0"},
		{"0 1", "WORLD_SIZE=2 TORCHELASTIC_RESTART_COUNT=$r"},
		{"0 1 2", "WORLD_SIZE=3 TORCHELASTIC_RESTART_COUNT=$((r % 2))"},
	} {
		run := newRun(t)
		run.Dir = first.Dir + []string{"", ".restart-1", ".restart-2"}[i]
		run.Start(t, launch(attempt.ranks, torchrun+attempt.variables), first.Record(t), subject.Case(t, "works")).Succeed(t).RequireWhole(t)
		require.Empty(t, run.Stdout, run.Stderr)
		require.Equal(t, "["+attempt.ranks+"]", fmt.Sprint(ranks(run.Trace)))
	}
}

func TestARankWithADirectoryOfItsOwnSummarizesThat(t *testing.T) {
	t.Parallel()
	run := newRun(t)
	run.Start(t, launch("1", slurm), run.Record(t), subject.Case(t, "works")).Succeed(t).RequireWhole(t)
	require.Equal(t, 1, summaries(run), run.Stderr)
}

func TestEachRanksLauncherSalvagesItsOwnNodeAtOnce(t *testing.T) {
	t.Parallel()
	run := newRun(t)
	run.OnMachine(t, "MACHINE_NFS="+run.Dir)
	run.Start(t, launch("0 1", slurm), run.Record(t), subject.Case(t, "aborts")).Wait(t)
	require.Equal(t, "status 134\nstatus 134\n", run.Stdout)
	for _, path := range sharedBuffers(t, run.Dir) {
		require.NoFileExists(t, path)
	}
	run.RequireWhole(t).RequireTimed(t)
}

func TestHostsThatBootedApartShareOneTimeline(t *testing.T) {
	onEachVendor(t, func(t *testing.T, run *subject.Run) {
		run.OnMachine(t)
		for _, host := range []string{"0", "1", "2"} {
			require.NoError(t, os.WriteFile(run.Path("boot"+host), []byte("boot-"+host), 0o600))
		}
		// Rank 0's clock is the one that the ledger reads.
		hosts := slurm + "MACHINE_HOST=node$r MACHINE_BOOT=" + run.Path("boot") + "$r MACHINE_UPTIME=${r}00000"
		run.Start(t, launch("0 1 2", hosts), run.Record(t), subject.Case(t, "works")).Succeed(t).RequireWhole(t)

		truth := map[int][]int64{}
		for _, w := range run.Ledger.OfKind(sim.KindKernel) {
			truth[w.PID] = append(truth[w.PID], w.StartNS)
		}
		require.Len(t, truth, 3)
		for _, r := range run.Finished(subject.Kernel) {
			require.InDelta(t, truth[r.Process.PID][0], r.Start, 50_000, r.Process.Host)
			truth[r.Process.PID] = truth[r.Process.PID][1:]
		}
	})
}

func TestTheReportComparesRanksAndNamesTheOneThatStandsOut(t *testing.T) {
	onEachVendor(t, func(t *testing.T, run *subject.Run) {
		variables := "PMI_RANK=$r PMI_SIZE=6 KERNELS=$((r == 4 ? 2000 : 20))"
		run.Start(t, launch("0 1 2 3 4 5", variables), run.Record(t, "--quiet"), subject.Case(t, "runs_its_share")).Succeed(t).RequireWhole(t)
		// The least and its rank, the mean, the most and its rank, and those that stand out.
		require.Regexp(t, `GPU busy +\S+ \S+ +[0-35] +\S+ \S+ +\S+ \S+ +4 +\S*4`, scenario.Output(t, "report", run.Dir))
	})
}

func TestBadListsAndSizesAreRefusedBeforeTheProgramRuns(t *testing.T) {
	t.Parallel()
	for _, flag := range [][]string{{"--ranks", "3-1"}, {"--ranks", "first"}, {"--max-size", "big"}, {"--max-size", "500"}} {
		run := newRun(t)
		run.Start(t, run.Record(t, flag...), []string{"echo", "ran"}).Wait(t)
		require.Equal(t, 125, run.Cmd.ProcessState.ExitCode())
		require.Contains(t, run.Stderr, fmt.Sprintf("%s: %q", flag[0], flag[1]))
		require.Empty(t, run.Stdout)
	}
}
