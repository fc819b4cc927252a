// Package trace reads gputrace's traces as streams of vendor-neutral records.
//
//	t, err := trace.Open("run.trace")
//	if err != nil {
//		return err
//	}
//	for r := range t.Records() {
//		fmt.Println(r.Start, r.Kind, r.Name)
//	}
//
// A trace may be read while it is being written; a [Trace] shows it as it was when opened. Damage is never an error
// once a trace is open: all that is intact is read, what is not shows as [Loss] records where it can be counted, and
// [Trace.Problems] names it.
//
// Memory does not grow with the number of records, and no file stays open between reads. Any number of goroutines may
// read one Trace.
package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gputrace/gputrace/common/symbols"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// FormatVersion is the newest version of the trace format that this package reads.
const FormatVersion = wire.Version

// Extension ends the name of each process's file.
const Extension = ".gputrace"

// Errors that [Open] wraps, besides those of the file system.
var (
	// ErrEmpty means that the directory has no process's file.
	ErrEmpty = errors.New("no process was traced there")
	// ErrForeign means that a file is something else.
	ErrForeign = wire.ErrForeign
	// ErrTooNew means that a file has a later format than [FormatVersion].
	ErrTooNew = wire.ErrTooNew
)

// Trace is the record of one run.
type Trace struct {
	// Path is what was given to [Open].
	Path string
	// Processes are in order of rank, host and start.
	Processes []*Process
	// Absences name the ranks that were to be traced and are not here.
	Absences []Absence

	unread   []error
	binaries *symbols.Set
}

// Files returns the paths of a trace's process files: those in a directory, or the one file named.
func Files(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		// macOS puts a "._" file beside each one that it copies to a foreign file system.
		if name := entry.Name(); strings.HasSuffix(name, Extension) && !strings.HasPrefix(name, "._") {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, err
}

// Open indexes a trace directory, or one process's file. It fails only if no process can be read.
func Open(path string) (*Trace, error) {
	files, err := Files(path)
	if err == nil && files == nil {
		err = ErrEmpty
	}
	if err != nil {
		return nil, describe(path, err)
	}
	processes, errs := make([]*Process, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	var known descriptions
	binaries := new(symbols.Set)
	for i, file := range files {
		group.Go(func() error {
			if processes[i], errs[i] = openProcess(file, &known, binaries); errs[i] != nil {
				errs[i] = describe(file, errs[i])
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.

	t := &Trace{
		Path:      path,
		binaries:  binaries,
		Processes: slices.DeleteFunc(processes, func(p *Process) bool { return p == nil }),
		unread:    slices.DeleteFunc(errs, func(err error) bool { return err == nil }),
	}
	if len(t.Processes) == 0 {
		return nil, t.unread[0]
	}
	slices.SortStableFunc(t.Processes, func(a, b *Process) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Start, b.Start))
	})
	headStart := newHeadStart()
	for _, p := range t.Processes {
		p.headStart = headStart
	}
	t.alignHosts()
	t.Absences = findAbsences(t.Processes)
	return t, nil
}

func describe(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// alignHosts makes the first process's CLOCK_MONOTONIC the timeline. Other hosts are moved onto it by their wall
// clocks, so they are as well aligned as those are.
func (t *Trace) alignHosts() {
	offsets := map[string]int64{}
	for _, p := range t.Processes {
		if _, known := offsets[p.boot]; !known {
			offsets[p.boot] = p.bootedAt - t.Processes[0].bootedAt
		}
		p.setTimeline(offsets[p.boot])
	}
}

// Span returns the first and last moments at which any process was traced.
func (t *Trace) Span() (start, end int64) {
	for i, p := range t.Processes {
		if i == 0 {
			start, end = p.Start, p.End
		}
		start, end = min(start, p.Start), max(end, p.End)
	}
	return start, end
}

// Only returns a trace of the processes that pass a test, on the same timeline.
func (t *Trace) Only(keep func(*Process) bool) *Trace {
	part := *t
	part.Processes = slices.DeleteFunc(slices.Clone(t.Processes), func(p *Process) bool { return !keep(p) })
	return &part
}

// Progress returns how many blocks of records have been read so far, by all readers together, and how many one pass
// over the trace reads. Any goroutine may ask at any time.
func (t *Trace) Progress() (read, all int64) {
	for _, p := range t.Processes {
		read, all = read+p.blocksRead.Load(), all+int64(len(p.blocks))
	}
	return read, all
}

// Problems names each file that could not be read, and the damage found in the others. Some damage shows only when
// records are read, so ask afterwards.
func (t *Trace) Problems() []error {
	problems := slices.Clone(t.unread)
	for _, p := range t.Processes {
		if err := p.Damage(); err != nil {
			problems = append(problems, describe(p.Path, err))
		}
	}
	if t.binaries != nil {
		problems = append(problems, t.binaries.Problems()...)
	}
	return problems
}
