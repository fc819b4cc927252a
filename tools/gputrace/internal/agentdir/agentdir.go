// Package agentdir finds the folder with the agent's files, unpacking those that the command carries if need be.
package agentdir

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Some of the files.
const (
	// Library is the agent itself.
	Library = "libgputrace.so"
	// Witness is the idle program that `record` runs beside the traced one.
	Witness = "signal-witness"
	// checksums tells the files of one build from another's.
	checksums = "SHA256SUMS"
)

//go:embed files
var carried embed.FS

// Find returns the absolute path of PREFIX/lib/gputrace, if that was built with this command. Otherwise it unpacks the
// command's files into the first place where they can be run and no other user can change them.
func Find() (string, error) {
	files, _ := fs.Sub(carried, "files") // The name is valid.
	if self, err := os.Executable(); err == nil {
		if dir := filepath.Join(self, "..", "..", "lib", "gputrace"); sameBuild(files, os.DirFS(dir)) {
			return dir, nil
		}
	}
	if _, err := fs.Stat(files, Library); err != nil {
		return compiled()
	}
	var errs []error
	for _, parent := range places() {
		dir, err := unpack(files, parent)
		if err == nil {
			return dir, nil
		}
		errs = append(errs, err)
	}
	return "", fmt.Errorf("no place to unpack the agent; set XDG_CACHE_HOME or use `make install`: %w", errors.Join(errs...))
}

func sameBuild(a, b fs.FS) bool {
	ofA, errA := fs.ReadFile(a, checksums)
	ofB, errB := fs.ReadFile(b, checksums)
	return errA == nil && errB == nil && bytes.Equal(ofA, ofB)
}

// places lists first those that the other nodes of a cluster normally share.
func places() []string {
	var all []string
	if cache, err := os.UserCacheDir(); err == nil {
		all = append(all, filepath.Join(cache, "gputrace"))
	}
	own := fmt.Sprint("gputrace-", os.Geteuid())
	if here, err := os.Getwd(); err == nil {
		all = append(all, filepath.Join(here, "."+own))
	}
	return append(all, filepath.Join(os.TempDir(), own), filepath.Join("/var/tmp", own))
}

// unpack names its folder after the content. Any number may run at once.
func unpack(files fs.FS, parent string) (string, error) {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return "", err
	}
	contents, hash := map[string][]byte{}, xxhash.New()
	for _, entry := range entries {
		if contents[entry.Name()], err = fs.ReadFile(files, entry.Name()); err != nil {
			return "", err
		}
		_, _ = hash.Write(contents[entry.Name()]) // It never fails.
	}
	if parent, err = makePrivate(parent); err != nil {
		return "", err
	}
	dir, err := makePrivate(filepath.Join(parent, fmt.Sprintf("agent-%016x", hash.Sum64())))
	if err != nil {
		return "", err
	}
	for name, content := range contents {
		if err := provide(filepath.Join(dir, name), content); err != nil {
			return "", err
		}
	}
	return dir, addPlatforms(dir, slices.Collect(maps.Keys(contents)))
}

// makePrivate makes a directory if need be, and returns its absolute path with no links.
func makePrivate(dir string) (string, error) {
	_, absent := os.Lstat(dir)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	if err = check(dir); err != nil && absent != nil {
		_ = os.Remove(dir)
	}
	return dir, err
}

// provide makes a file appear whole, unless it is there. It never replaces one, which another node may have mapped, and
// it restores one that a cleaner of old files has taken.
func provide(path string, content []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(content)
	if err := errors.Join(err, partial.Chmod(0o500), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Link(partial.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
