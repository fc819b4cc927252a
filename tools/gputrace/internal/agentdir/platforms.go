package agentdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gputrace/gputrace/tools/gputrace/internal/platforms"
)

// addPlatforms gives a folder that the command has filled what an installed one has for $PLATFORM.
func addPlatforms(dir string, names []string) error {
	if runtime.GOARCH != "amd64" {
		return nil
	}
	link := func(target string, names []string) (err error) {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if _, absent := os.Lstat(path); absent != nil {
				if failed := os.Symlink(target, path); !errors.Is(failed, fs.ErrExist) {
					err = errors.Join(err, failed)
				}
			}
		}
		return err
	}
	narrow := filepath.Join(dir, platforms.Narrow[0])
	errs := []error{link(".", platforms.Wide), link(platforms.Narrow[0], platforms.Narrow[1:]), os.MkdirAll(narrow, 0o700)}
	empty := platforms.EmptyLibrary()
	for _, name := range names {
		if filepath.Ext(name) == ".so" {
			errs = append(errs, provide(filepath.Join(narrow, name), empty))
		}
	}
	return errors.Join(errs...)
}
