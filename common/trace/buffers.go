package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// A process keeps its buffers beside its file, under a hidden name, or in shared memory.
const (
	buffersExtension = ".buffers"
	sharedBuffers    = "/dev/shm/gputrace-"
)

// buffers is what a process's buffers file held.
type buffers struct {
	// A partial file lacks the buffers of some threads.
	found, alive, partial bool
	chunks                []wire.Chunk
}

// openBuffers returns a process's buffers file and its id, or nil. The file may have moved with the trace.
func openBuffers(h *head) (*os.File, uint64) {
	id, _ := strconv.ParseUint(h.facts["id"], 10, 64)
	info, err := h.file.Stat()
	if err != nil {
		return nil, 0
	}
	dir, name := filepath.Split(h.file.Name())
	for _, path := range []string{dir + "." + name, fmt.Sprintf("%s%016x", sharedBuffers, id)} {
		if file := openOwned(path+buffersExtension, info); file != nil {
			return file, id
		}
	}
	return nil, 0
}

func readBuffers(h *head) buffers {
	file, id := openBuffers(h)
	if file == nil {
		return buffers{}
	}
	defer file.Close()
	alive := isLocked(file, false)
	chunks, status, err := wire.ReadBuffers(file, id)
	if err != nil {
		return buffers{}
	}
	_, partial := wire.BuffersOrigin(file)
	return buffers{found: true, alive: alive, partial: partial, chunks: append(chunks, status.Chunk())}
}

// SharedBuffers returns the paths in this host's shared memory that are named as buffers files are, whoever owns them.
func SharedBuffers() []string {
	paths, _ := filepath.Glob(sharedBuffers + "*" + buffersExtension) // The pattern is valid.
	return paths
}

// BuffersOrigin returns the path of the trace file that a buffers file belongs to, or "" if its process never made one.
func BuffersOrigin(buffers io.ReaderAt) string {
	path, _ := wire.BuffersOrigin(buffers)
	return path
}

// Salvage moves into a trace directory's files whatever their processes left in their buffers when they died on this
// host, and removes those buffers. Reading here does not need it, but reading on another host does.
func Salvage(dir string) error {
	entries, err := os.ReadDir(dir)
	errs := []error{err, SalvageSharedMemory(dir)}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), buffersExtension); ok && name != "" && name[0] == '.' {
			errs = append(errs, salvage(filepath.Join(dir, name[1:])))
		}
	}
	return errors.Join(errs...)
}

// SalvageSharedMemory is the part of [Salvage] that no other host can do. It does not list the directory, so every rank
// of a large job can afford it. The path must be the absolute one that the processes were given.
func SalvageSharedMemory(dir string) error {
	own, err := os.Stat("/proc/self")
	if err != nil {
		return nil //nolint:nilerr // No process was traced on such a system.
	}
	var errs []error
	for _, path := range SharedBuffers() {
		file := openOwned(path, own)
		if file == nil {
			continue
		}
		origin := BuffersOrigin(file)
		_ = file.Close()
		if filepath.Dir(origin) != dir {
			continue
		}
		if _, err := os.Stat(origin); errors.Is(err, os.ErrNotExist) {
			_ = os.Remove(path) // Nothing can read it any more, and it takes memory.
		}
		errs = append(errs, salvage(origin))
	}
	return errors.Join(errs...)
}

// salvage does nothing if the process is alive or is of another host.
func salvage(path string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	h, err := readHead(file)
	if err != nil || h.facts["boot"] != thisBoot() {
		return nil // The process may be just starting. If not, reading the trace names the damage.
	}
	left, id := openBuffers(h)
	if left == nil {
		return nil
	}
	defer left.Close()
	if isLocked(left, true) {
		return nil
	}
	if _, err := os.Stat(left.Name()); err != nil {
		return nil // Another launcher was here first.
	}
	chunks, status, err := wire.ReadBuffers(left, id)
	if err != nil {
		return describe(left.Name(), err)
	}
	if _, partial := wire.BuffersOrigin(left); !partial {
		status.Ended = wire.Salvaged
	}
	if err := appendChunks(h, append(chunks, status.Chunk())); err != nil {
		return fmt.Errorf("%w; its last records stay in %s, where this host can read them", describe(path, err), left.Name())
	}
	return os.Remove(left.Name())
}

// appendChunks appends all or none.
func appendChunks(h *head, chunks []wire.Chunk) error {
	// The kill may have come in the middle of a write. That chunk's records are still in the buffers.
	for size, more := h.size(), true; more; {
		_, more = h.scanner.Next(size)
	}
	end := h.scanner.End
	for _, c := range chunks {
		n, err := h.file.WriteAt(c.Append(nil), end)
		if err != nil {
			return errors.Join(err, h.file.Truncate(h.scanner.End))
		}
		end += int64(n)
	}
	return h.file.Truncate(end)
}
