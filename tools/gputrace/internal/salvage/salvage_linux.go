package salvage

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gputrace/gputrace/common/trace"
)

// Await waits until the process that keeps a buffers file has ended, and saves what it left.
func Await(path string) error {
	origin, _, err := inspect(path, unix.LOCK_SH)
	// A reader that has the file locked keeps it from being salvaged.
	for pause := time.Millisecond; err == nil && exists(path) && pause < 4*time.Second; pause *= 2 {
		if err = trace.SalvageSharedMemory(filepath.Dir(origin)); exists(path) {
			time.Sleep(pause)
		}
	}
	return err
}

// Sweep saves what this user's earlier runs left on this host, as when a scheduler killed their launchers too. What
// still has no trace to go to after a day is removed.
func Sweep() {
	const leftToItsOwnRun, keptForItsTrace = 10 * time.Minute, 24 * time.Hour
	for _, path := range trace.SharedBuffers() {
		if info, err := os.Lstat(path); err != nil || time.Since(info.ModTime()) < leftToItsOwnRun {
			continue
		}
		origin, age, err := inspect(path, unix.LOCK_SH|unix.LOCK_NB)
		if err != nil {
			continue
		}
		if exists(origin) && trace.SalvageSharedMemory(filepath.Dir(origin)) != nil {
			continue // It may have room later.
		}
		if age > keptForItsTrace {
			_ = os.Remove(path)
		}
	}
}

// inspect returns the trace file that this user's buffers file belongs to. It first takes the lock, which the traced
// process holds while it lives.
func inspect(path string, lock int) (origin string, age time.Duration, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", 0, os.ErrPermission
	}
	if err := unix.Flock(int(file.Fd()), lock); err != nil {
		return "", 0, err
	}
	return trace.BuffersOrigin(file), time.Since(info.ModTime()), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
