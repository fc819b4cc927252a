package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gputrace/gputrace/common/trace"
)

// claimDir keeps a second run out of a directory, and holds what a run needs only while it lasts.
const claimDir = ".recording"

// Output is a trace directory that one run has to itself. If that run is a job, the launchers of its ranks share it.
type Output struct {
	// Name is its path as the user gave it, and Dir the absolute one.
	Name, Dir string
	// Unwritable is set if there was no room or no permission to claim it. The agent says so, and counts the loss.
	Unwritable bool

	team    *team // Nil outside a job.
	created bool
}

// Claim takes a directory that is absent or empty, or joins the other ranks of this process's job in it. With no name it
// makes one up: from the program's and the time, or from the job's.
func Claim(name, program string) (*Output, error) {
	place := trace.OwnPlace()
	stem := filepath.Base(program) + time.Now().Format("-20060102-150405")
	if inJob(place) {
		stem = strings.TrimSuffix("job-"+fileName(place.Job), "-")
	}
	// torchrun starts all ranks again after a failure. That is another run, which must not fail for want of a directory.
	// A node counts only the restarts for its own failures, so with several the count may be too low.
	restart, _ := strconv.Atoi(os.Getenv("TORCHELASTIC_RESTART_COUNT"))
	nodes, _ := strconv.Atoi(os.Getenv("GROUP_WORLD_SIZE"))
	for copies := 1; ; {
		out, err := claim(nameFor(name, stem, copies, restart), place)
		switch {
		case !errors.Is(err, errTaken):
			return out, err
		case nodes > 1 || restart > 0:
			restart++
		case name == "":
			copies++
		default:
			return nil, err
		}
	}
}

func nameFor(given, stem string, copies, restart int) string {
	suffix := ""
	if restart > 0 {
		suffix = fmt.Sprint(".restart-", restart)
	}
	switch {
	case given != "" && suffix == "":
		return given
	case given != "":
		return filepath.Clean(given) + suffix
	case copies > 1:
		return fmt.Sprintf("%s-%d%s.trace", stem, copies, suffix)
	}
	return stem + suffix + ".trace"
}

var errTaken = errors.New("is not empty; remove it or choose another directory with -o")

func claim(name string, place trace.Place) (*Output, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	out := &Output{Name: name, Dir: dir}
	err = out.take()
	if inJob(place) && (err == nil || errors.Is(err, errTaken)) {
		out.team, err = join(out.scratch(), place, err == nil)
	}
	switch {
	case errors.Is(err, errTaken):
		return nil, fmt.Errorf("%s %w", name, errTaken)
	case isRefusal(err):
		out.Unwritable = true
	case err != nil:
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot write a trace to %s: %w", name, err)
	}
	return out, nil
}

// isRefusal tells the machine's trouble, which must not cost the user a job, from a mistake in the path.
func isRefusal(err error) bool {
	return slices.ContainsFunc([]error{fs.ErrPermission, syscall.EROFS, syscall.ENOSPC, syscall.EDQUOT},
		func(refusal error) bool { return errors.Is(err, refusal) })
}

func (o *Output) scratch() string { return filepath.Join(o.Dir, claimDir) }

// take succeeds for only one of those that try at once.
func (o *Output) take() error {
	names, err := someNames(o.Dir, 1)
	if o.created = errors.Is(err, fs.ErrNotExist); o.created {
		err = os.MkdirAll(o.Dir, 0o700)
	}
	if err == nil && len(names) == 0 {
		err = os.Mkdir(o.scratch(), 0o700)
	}
	if len(names) > 0 || errors.Is(err, fs.ErrExist) {
		return errTaken
	}
	return err
}

// someNames lists no more of a directory than it must: thousands of ranks may be doing the same.
func someNames(dir string, most int) ([]string, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(most)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

// Outcome is what became of an [Output].
type Outcome int

// The outcomes.
const (
	// Traced means that the trace is there, and that this launcher is the one to summarize it.
	Traced Outcome = iota
	// Empty means that no process was traced.
	Empty
	// Removed means that somebody removed the directory during the run.
	Removed
	// LeftToOthers means that the launcher of another rank will speak for the job, or that the agent has.
	LeftToOthers
)

// Release ends the claim, after salvaging what processes that died on this host left in their buffers. In a job it never
// waits for other ranks to end: the last to do so has the outcome of all.
func (o *Output) Release() (Outcome, error) {
	err := trace.SalvageSharedMemory(o.Dir)
	if _, gone := os.Stat(o.scratch()); gone != nil && !o.Unwritable {
		return Removed, err
	}
	speaks, last := true, true
	if o.team != nil {
		speaks, last = o.team.leave()
	}
	if !speaks {
		return LeftToOthers, err
	}
	files, _ := trace.Files(o.Dir) // Salvage has the error.
	if o.Unwritable && len(files) == 0 {
		return LeftToOthers, err
	}
	err = trace.Salvage(o.Dir)
	if last {
		_ = os.RemoveAll(o.scratch())
	}
	if len(files) > 0 {
		return Traced, err
	}
	if o.created {
		_ = os.Remove(o.Dir) // A child that starts a runtime later makes it again.
	}
	return Empty, err
}
