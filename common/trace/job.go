package trace

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gputrace/gputrace/common/numbers"
)

// Place is where a process stands in a parallel job.
type Place struct {
	// Rank is its number in the job, or -1. Ranks is the job's size, or 0 if the launcher does not say.
	Rank, Ranks int
	// Job is the same for all ranks of a job, and "" if the launcher does not say.
	Job string
}

// A launcher names the variables by which it tells a process its place. The rank counts only beside needs.
type launcher struct {
	rank, needs, size string
	job               []string
}

// An MPI launcher comes before the scheduler round it, and torchrun before both, as it runs under either.
// common/agent/facts.c has the same order, and records these variables.
var launchers = []launcher{
	{"RANK", "WORLD_SIZE", "WORLD_SIZE", []string{"TORCHELASTIC_RUN_ID"}},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", []string{"PMIX_NAMESPACE"}},
	{"PALS_RANKID", "PALS_APID", "PMI_SIZE", []string{"PALS_APID"}},
	{"PMI_RANK", "PMI_RANK", "PMI_SIZE", []string{"PMI_JOBID"}},
	{"PMIX_RANK", "PMIX_NAMESPACE", "", []string{"PMIX_NAMESPACE"}},
	{"SLURM_PROCID", "SLURM_STEP_ID", "SLURM_NTASKS", []string{"SLURM_JOB_ID", "SLURM_STEP_ID"}},
}

// FindPlace reads a process's place from its environment.
func FindPlace(getenv func(string) string) Place {
	for _, l := range launchers {
		rank, err := strconv.Atoi(getenv(l.rank))
		if err != nil || rank < 0 || getenv(l.needs) == "" {
			continue
		}
		if l.rank == "SLURM_PROCID" && isSlurmShell(getenv) {
			break
		}
		if l.rank == "PMIX_RANK" && strings.HasPrefix(getenv(l.needs), "slurm.") {
			continue // Slurm's own variables also give the size.
		}
		size, _ := strconv.Atoi(getenv(l.size))
		if size <= rank {
			size = 0
		}
		var job []string
		for _, name := range l.job {
			job = append(job, getenv(name))
		}
		return Place{rank, size, strings.Trim(strings.Join(job, "."), ".")}
	}
	return Place{Rank: -1}
}

// OwnPlace returns the place of the calling process.
func OwnPlace() Place {
	return FindPlace(func(name string) string {
		value := os.Getenv(name)
		// A step inherits this from the shell of `srun --pty`, but not its terminal. The agent does not record it then.
		if name == "SLURM_PTY_PORT" && value != "" && !hasTerminal() {
			return ""
		}
		return value
	})
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}

// isSlurmShell reports whether the step is the shell of an allocation, which Slurm numbers as task 0 of all.
func isSlurmShell(getenv func(string) string) bool {
	const firstSpecialStep = 0xfffffff0
	step, err := strconv.ParseUint(getenv("SLURM_STEP_ID"), 10, 32)
	return err != nil || step >= firstSpecialStep || getenv("SLURM_PTY_PORT") != ""
}

// Absence names the ranks of a job that were to be traced, and of which a trace has no process.
type Absence struct {
	Job   string
	Ranks int
	// Absent is not empty.
	Absent numbers.Set
}

func (a Absence) String() string {
	which, job := "ranks "+a.Absent.String(), ""
	if _, err := strconv.Atoi(a.Absent.String()); err == nil {
		which = "rank " + a.Absent.String()
	}
	if a.Job != "" {
		job = " in job " + a.Job
	}
	return fmt.Sprintf("no trace of %s of %d%s: they used no GPU, did not get gputrace's environment, or wrote elsewhere",
		which, a.Ranks, job)
}

// findAbsences leaves out the ranks that were not chosen for tracing.
func findAbsences(processes []*Process) []Absence {
	type job struct {
		name, chosen string
		size         int
	}
	var jobs []job
	present := map[job][]int{}
	for _, p := range processes {
		if p.Ranks == 0 {
			continue
		}
		j := job{p.Job, p.chosenRanks, p.Ranks}
		if present[j] == nil {
			jobs = append(jobs, j)
		}
		present[j] = append(present[j], p.Rank)
	}
	var absences []Absence
	for _, j := range jobs {
		absent := numbers.Of(present[j]...).Complement(j.size)
		if chosen, err := numbers.Parse(j.chosen); err == nil {
			absent = absent.Intersect(chosen)
		}
		absences = append(absences, Absence{j.name, j.size, absent})
	}
	return slices.DeleteFunc(absences, func(a Absence) bool { return len(a.Absent) == 0 })
}
