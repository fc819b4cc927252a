package agentdir

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// check requires that programs can be loaded from a directory, whose path has no links, and that nobody but this user and
// the owner of the whole file tree can change what the path leads to.
func check(dir string) error {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if fs.Flags&unix.ST_NOEXEC != 0 {
		return fmt.Errorf("%s is mounted noexec", dir)
	}
	var root, s unix.Stat_t
	if err := unix.Stat("/", &root); err != nil {
		return err
	}
	for path := dir; path != "/"; path = filepath.Dir(path) {
		if err := unix.Lstat(path, &s); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		// In a sticky directory others can add names, which matters only in the last.
		shared := s.Mode&0o022 != 0 && (s.Mode&unix.S_ISVTX == 0 || path == dir)
		if shared || int(s.Uid) != os.Geteuid() && s.Uid != root.Uid {
			return fmt.Errorf("other users can change %s", path)
		}
	}
	return nil
}
