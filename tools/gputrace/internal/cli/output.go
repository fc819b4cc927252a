package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gputrace/gputrace/common/export/table"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/text"
)

// writeBinaryTo is writeTo for output that must not reach a terminal.
func (s *session) writeBinaryTo(path string, write func(io.Writer) error) error {
	return s.writeTo(path, func(w io.Writer) error {
		if isTerminal(w) {
			return errors.New("this format is not for a terminal; name a file with -o, or use a pipe")
		}
		return write(w)
	})
}

// writeTo gives write the standard output for "" or "-". For a plain file, the path has either all that is written
// or, after an error, what it had before.
func (s *session) writeTo(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(s.stdout)
	}
	target, flags := fmt.Sprintf("%s.%s.partial", path, strconv.FormatUint(rand.Uint64(), 36)), os.O_EXCL
	mode := fs.FileMode(0o666)
	if info, err := os.Lstat(path); err == nil {
		mode = info.Mode() // A private file stays private.
	}
	if !mode.IsRegular() {
		target, flags = path, os.O_TRUNC // A device, pipe or link must not be replaced.
	} else {
		defer removeAfterwards(target)()
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|flags, mode&0o666)
	if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if err == nil && target != path {
		err = os.Rename(target, path)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == target {
		return cannotWrite(path, err)
	}
	return err
}

// writeParts leaves a directory with all the parts or, after an error, as it was. It replaces an earlier export, as
// stale parts would spoil every query, and nothing else.
func writeParts(dir string, v *filter.View) error {
	if dir == "" || dir == "-" {
		return errors.New("parquet is written as a file for each process; name a directory with -o")
	}
	stale, err := os.ReadDir(dir)
	nearest := dir
	if errors.Is(err, fs.ErrNotExist) {
		nearest = filepath.Dir(filepath.Clean(dir))
	} else if err != nil {
		return cannotWrite(dir, err)
	}
	// Engines pass over a name that starts with a dot.
	const stagingPrefix = ".gputrace-partial-"
	for _, entry := range stale {
		if !table.IsPart(entry.Name()) && !strings.HasPrefix(entry.Name(), stagingPrefix) {
			return fmt.Errorf("%s holds %s, which is no part of an export; name a new or empty directory", dir, text.Printable(entry.Name()))
		}
	}
	staging, err := os.MkdirTemp(nearest, stagingPrefix)
	if err != nil {
		return cannotWrite(dir, err)
	}
	defer removeAfterwards(staging)()
	parts, err := table.WriteParquet(staging, v)
	if err != nil {
		return cannotWrite(dir, err)
	}
	err = os.MkdirAll(dir, 0o777)
	for _, entry := range stale {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	for _, name := range parts {
		err = cmp.Or(err, os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)))
	}
	return err
}

// cannotWrite names the user's path in place of that in an error of the file system, which may be a temporary one.
func cannotWrite(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// removeAfterwards removes a path when the function that it returns is called, or when a signal ends the command.
func removeAfterwards(path string) (done func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	var watcher sync.WaitGroup
	watcher.Go(func() {
		caught, interrupted := <-signals
		_ = os.RemoveAll(path) // It may be gone.
		if interrupted {
			const bySignal = 128 // As a shell reports it.
			os.Exit(bySignal + int(caught.(syscall.Signal)))
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
		watcher.Wait()
	}
}
