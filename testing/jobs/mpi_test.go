package jobs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/robustness/subject"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/testenv"
)

// An mpi is a real launcher, kept to the loopback interface, that starts two ranks on each of two nodes.
type mpi struct {
	pkg   string
	flags func(remoteShell string) []string
	// export passes a variable of the user's own to the ranks.
	export []string
}

var mpis = []mpi{
	{
		pkg: "openmpi", export: []string{"-x", "OWN=kept"},
		flags: func(remoteShell string) []string {
			return []string{
				"--allow-run-as-root", "--bind-to", "none", "-H", "127.0.0.2:2,127.0.0.3:2", "--mca", "plm_rsh_agent", remoteShell,
				"--mca", "plm_rsh_no_tree_spawn", "1", "--mca", "oob_tcp_if_include", "lo", "--mca", "if_base_do_not_resolve", "1",
			}
		},
	},
	{
		pkg: "mpich", export: []string{"-genv", "OWN", "kept"},
		flags: func(remoteShell string) []string {
			return []string{"-launcher", "rsh", "-launcher-exec", remoteShell, "-iface", "lo", "-hosts", "127.0.0.2:2,127.0.0.3:2"}
		},
	},
}

// A job is a run on a cluster whose nodes have the simulated GPU, all give one pid, and share the trace by NFS.
type job struct {
	*subject.Run
	mpiexec []string
}

func newJob(t *testing.T, m mpi, a scenario.Adapter) job {
	t.Helper()
	// Open MPI puts sockets there, whose paths must be short.
	nodes, err := os.MkdirTemp("/tmp", "gputrace-nodes-") //nolint:usetesting // As above.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(nodes) })
	run := subject.New(t, a)
	run.Dir = run.Path("a träce")
	run.OnMachine(t, "MACHINE_PID=7", "MACHINE_NFS="+run.Dir, "ADAPTER="+a.Library, "SILENT=1")

	var profile strings.Builder
	for _, pair := range run.WithLedger(run.Path("ledger")).Env {
		fmt.Fprintf(&profile, "export '%s'\n", pair)
	}
	require.NoError(t, os.WriteFile(filepath.Join(nodes, "profile"), []byte(profile.String()), 0o600))
	remoteShell := filepath.Join(nodes, "remote")
	require.NoError(t, os.Symlink(testenv.File(t, "testing/jobs/remote_shell.sh"), remoteShell))
	run.Setenv("NODES="+nodes, "TMPDIR="+nodes, "HOME="+nodes)
	mpiexec := filepath.Join(testenv.Installed(t, m.pkg).Prefix, "bin", "mpiexec")
	return job{run, slices.Concat([]string{mpiexec}, m.flags(remoteShell), []string{"-n", "4"})}
}

// The two ways to trace a job.
var forms = map[string]func(mpiexec, record []string) []string{
	"gputrace under mpiexec": func(mpiexec, record []string) []string { return slices.Concat(mpiexec, record) },
	"mpiexec under gputrace": func(mpiexec, record []string) []string { return slices.Concat(record, mpiexec) },
}

type form = func(mpiexec, record []string) []string

func eachMPIAndForm(t *testing.T, adapters []scenario.Adapter, test func(t *testing.T, m mpi, a scenario.Adapter, f form)) {
	t.Helper()
	t.Parallel()
	for _, m := range mpis {
		for name, f := range forms {
			for _, a := range adapters {
				t.Run(m.pkg+"/"+name+"/"+a.Name, func(t *testing.T) {
					t.Parallel()
					test(t, m, a, f)
				})
			}
		}
	}
}

func TestAJobGivesOneTraceAndOneSummary(t *testing.T) {
	eachMPIAndForm(t, scenario.NewestAdapters(t), func(t *testing.T, m mpi, a scenario.Adapter, f form) {
		j := newJob(t, m, a)
		j.Start(t, f(slices.Concat(j.mpiexec, m.export), j.Record(t)), subject.Shell(`echo "$OWN"`), subject.Case(t, "works_together", "4"))
		j.Succeed(t).RequireWhole(t).RequireTimed(t).RequireTidy(t)
		require.Equal(t, strings.Repeat("kept\n", 4), j.Stdout)
		require.Contains(t, "\n"+j.Stderr, "\n"+j.Dir+": 4 ")
		require.NotContains(t, j.Stderr, "gputrace: ") // Open MPI may have a word of its own.
		require.Equal(t, 1, summaries(j.Run), j.Stderr)
		require.Empty(t, j.Trace.Absences)

		var places []string
		for _, p := range j.Trace.Processes {
			places = append(places, fmt.Sprintf("%d/%d %s:%d %s", p.Rank, p.Ranks, p.Host, p.PID, p.State))
		}
		require.Equal(t, []string{
			"0/4 node-127.0.0.2:7 exited", "1/4 node-127.0.0.2:7 exited", "2/4 node-127.0.0.3:7 exited", "3/4 node-127.0.0.3:7 exited",
		}, places)
	})
}

func TestARerunIsRefusedAndLeavesTheLastTraceAlone(t *testing.T) {
	eachMPIAndForm(t, scenario.NewestAdapters(t), func(t *testing.T, m mpi, a scenario.Adapter, f form) {
		first, again := newJob(t, m, a), newJob(t, m, a)
		first.Start(t, f(first.mpiexec, first.Record(t)), subject.Case(t, "works")).Succeed(t)
		again.Start(t, f(again.mpiexec, first.Record(t)), subject.Case(t, "works")).Wait(t)
		require.False(t, again.Cmd.ProcessState.Success())
		require.Contains(t, again.Stderr, "is not empty")
		require.Len(t, first.RequireWhole(t).RequireTidy(t).Trace.Processes, 4)
	})
}

func TestRanksThatAreNotChosenRunUntraced(t *testing.T) {
	eachMPIAndForm(t, scenario.NewestAdapters(t), func(t *testing.T, m mpi, a scenario.Adapter, f form) {
		j := newJob(t, m, a)
		j.Start(t, f(j.mpiexec, j.Record(t, "--ranks", "1-2,8")), subject.Case(t, "works_together", "4")).Succeed(t).Read(t)
		require.Equal(t, []int{1, 2}, ranks(j.Trace))
		require.Equal(t, j.Tally(t).Polls.Done/2, uint64(j.Finished(a.Poll).Count()))
		require.Empty(t, j.Trace.Absences)
		require.Equal(t, 1, summaries(j.Run), j.Stderr)
	})
}

func TestRanksThatLoseTheEnvironmentAreReportedAbsent(t *testing.T) {
	eachMPIAndForm(t, scenario.NewestAdapters(t), func(t *testing.T, m mpi, a scenario.Adapter, f form) {
		j := newJob(t, m, a)
		scrub := subject.Shell(`case $MACHINE_HOST in *.3) unset GPUTRACE_OUTPUT; esac`)
		j.Start(t, f(j.mpiexec, j.Record(t)), scrub, subject.Case(t, "works_together", "4")).Succeed(t)
		require.Contains(t, j.Stderr, "no trace of ranks 2-3 of 4")
	})
}

func TestAJobInWhichARankCrashesFailsAsUntracedAndKeepsEveryCall(t *testing.T) {
	eachMPIAndForm(t, scenario.NewestAdapters(t), func(t *testing.T, m mpi, a scenario.Adapter, f form) {
		untraced, j := newJob(t, m, a), newJob(t, m, a)
		j.Dir = j.Path("local") // Not on NFS: a launcher that is killed with its rank would leave shared memory behind.
		untraced.Start(t, untraced.mpiexec, subject.Case(t, "one_of_all_aborts", "4"))
		j.Start(t, f(j.mpiexec, j.Record(t, "--quiet")), subject.Case(t, "one_of_all_aborts", "4")).Wait(t).AwaitEnd(t)
		require.False(t, untraced.Wait(t).Cmd.ProcessState.Success())
		require.False(t, j.Cmd.ProcessState.Success())
		require.Equal(t, []int{0, 1, 2, 3}, ranks(j.RequireWhole(t).Trace))
	})
}

func TestRanksThatDieWithNoLauncherOnTheirNodeAreSalvagedThere(t *testing.T) {
	t.Parallel()
	for _, m := range mpis {
		for _, a := range scenario.NewestAdapters(t) {
			t.Run(m.pkg+"/"+a.Name, func(t *testing.T) {
				t.Parallel()
				j := newJob(t, m, a)
				// The launcher could reach these nodes' shared memory, so it is kept waiting.
				script := []string{"sh", "-c", `"$@"; echo "job over"; until [ -e "$GO" ]; do sleep 0.01; done`, "sh"}
				j.Start(t, j.Record(t, "--quiet"), script, j.mpiexec, subject.Case(t, "one_of_all_aborts", "4")).AwaitOutput(t, "job over")
				buffers := sharedBuffers(t, j.Dir)
				require.Len(t, buffers, 4)
				awaitRemoval(t, buffers...)
				j.Await(t, func(t *trace.Trace) bool {
					return !slices.ContainsFunc(t.Processes, func(p *trace.Process) bool { return p.State != trace.Stopped })
				})
				j.Go(t)
				j.Succeed(t).RequireWhole(t)
			})
		}
	}
}

func TestOpenMPIForwardsBesideTheUsersOwnList(t *testing.T) {
	t.Parallel()
	script := []string{"sh", "-c", `cd / && exec "$(command -v mpiexec)" "$@"`, "sh"}
	for name, c := range map[string]struct {
		env, before, flags []string
		dir, config        string
	}{
		"in the environment":               {env: []string{"OMPI_MCA_mca_base_env_list=OWN=kept"}},
		"on the command line":              {flags: []string{"--mca", "mca_base_env_list", "OWN=kept"}},
		"in a configuration file":          {config: "mca_base_env_list = OWN=kept;OTHER=a:b"},
		"in a file with its own delimiter": {config: "mca_base_env_list = OWN=kept+OTHER=1\nmca_base_env_list_delimiter = +"},
		"in a file below a script": {
			config: "mca_base_env_list = OWN=kept", before: script,
		},
		"as -x in a file for --tune": {config: "-x OWN=kept", flags: []string{"--tune", "tune.conf"}},
		"as -x below a script":       {before: script, flags: []string{"-x", "OWN=kept"}},
		"as -x with an odd path":     {flags: []string{"-x", "OWN=kept"}, dir: `a,b:"$c"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, mpis[0], scenario.NewestAdapters(t)[1])
			j.Dir += c.dir
			home, config := j.Path("home"), ".openmpi/mca-params.conf"
			if slices.Contains(c.flags, "--tune") {
				config = "tune.conf"
			}
			require.NoError(t, os.MkdirAll(filepath.Join(home, ".openmpi"), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(home, config), []byte(c.config+"\n"), 0o600))
			j.Setenv("HOME="+home, "PATH="+filepath.Dir(j.mpiexec[0])).Setenv(c.env...)
			if c.before != nil {
				j.mpiexec = j.mpiexec[1:] // The script names it.
			}
			j.Start(t, []string{"env", "-C", home}, j.Record(t, "--quiet"), c.before, j.mpiexec, c.flags, subject.Shell(`echo "$OWN"`), subject.Case(t, "works"))
			require.Equal(t, strings.Repeat("kept\n", 4), j.Succeed(t).Stdout)
			require.Equal(t, []int{0, 1, 2, 3}, ranks(j.RequireWhole(t).Trace))
			require.NotContains(t, j.Stderr, "gputrace: ")
		})
	}
}

func summaries(run *subject.Run) int { return strings.Count(run.Stderr, run.Dir+": ") }

func ranks(t *trace.Trace) []int {
	var all []int
	for _, p := range t.Processes {
		all = append(all, p.Rank)
	}
	return all
}
