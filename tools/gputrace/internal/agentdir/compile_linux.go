package agentdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"

	"github.com/gputrace/gputrace/tools/gputrace/internal/fromsource"
)

// sources has the agent's C sources in a command that the go command built.
var sources fs.FS

// compiled returns a folder with the agent, which the first command to need it builds from the sources.
func compiled() (string, error) {
	if sources == nil {
		return "", errors.New("this build has no agent; install gputrace with `make install`")
	}
	recipe, err := fromsource.Load(sources)
	if err != nil {
		return "", err
	}
	name, err := folderName(sources)
	if err != nil {
		return "", err
	}
	var errs []error
	for _, parent := range places() {
		dir, err := makePrivate(parent)
		if err == nil {
			dir, err = makePrivate(filepath.Join(dir, name))
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if err := buildOnce(recipe, dir); err != nil {
			return "", err
		}
		return dir, addPlatforms(dir, recipe.Names())
	}
	return "", fmt.Errorf("no place to build the agent; set XDG_CACHE_HOME or use `make install`: %w", errors.Join(errs...))
}

// folderName has the CPU in it, because one home directory may serve machines of two kinds.
func folderName(files fs.FS) (string, error) {
	hash := xxhash.New()
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		_, _ = fmt.Fprintf(hash, "%s\x00%s\x00", path, content) // It never fails.
		return err
	})
	return fmt.Sprintf("agent-%s-%016x", runtime.GOARCH, hash.Sum64()), err
}

// buildOnce lets one of a job's ranks build while the others wait. Where the file system has no locks, each builds.
func buildOnce(recipe *fromsource.Recipe, dir string) error {
	incomplete := func() bool {
		return slices.ContainsFunc(recipe.Names(), func(name string) bool { return unix.Access(filepath.Join(dir, name), unix.F_OK) != nil })
	}
	if !incomplete() {
		return nil
	}
	lock, err := os.OpenFile(filepath.Join(dir, ".lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	_ = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	if !incomplete() {
		return nil
	}
	fmt.Fprintf(os.Stderr, "gputrace: compiling the agent, once, into %s\n", dir)
	contents, err := recipe.Build()
	if err != nil {
		return fmt.Errorf("cannot build the agent: %w", err)
	}
	for name, content := range contents {
		if err := provide(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return nil
}
