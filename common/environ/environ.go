// Package environ builds the environment of a traced program on top of the user's own.
package environ

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is an environment that remembers which variables were set in it.
type Env struct {
	pairs   []string
	changed []string
}

// New returns an environment with the given KEY=value pairs.
func New(pairs []string) *Env { return &Env{pairs: slices.Clone(pairs)} }

func (e *Env) index(key string) int {
	return slices.IndexFunc(e.pairs, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
}

// Get returns a variable's value, or "".
func (e *Env) Get(key string) string {
	if i := e.index(key); i >= 0 {
		return e.pairs[i][len(key)+1:]
	}
	return ""
}

// Set gives a variable a value. Setting one that is not there to "" does nothing.
func (e *Env) Set(key, value string) {
	switch i := e.index(key); {
	case i >= 0:
		e.pairs[i] = key + "=" + value
	case value != "":
		e.pairs = append(e.pairs, key+"="+value)
	default:
		return
	}
	if !slices.Contains(e.changed, key) {
		e.changed = append(e.changed, key)
	}
}

// Append adds an item at the end of a list, unless the list has it.
func (e *Env) Append(key, separator, item string) {
	e.add(key, separator, item, e.Get(key)+separator+item)
}

// Prepend adds an item at the start of a list, unless the list has it.
func (e *Env) Prepend(key, separator, item string) {
	e.add(key, separator, item, item+separator+e.Get(key))
}

func (e *Env) add(key, separator, item, longer string) {
	list := e.Get(key)
	switch {
	case list == "":
		list = item
	case !strings.Contains(separator+list+separator, separator+item+separator):
		list = longer
	}
	e.Set(key, list)
}

// Preloadable sets what a library needs if it is to be in LD_PRELOAD, and returns what to call it there.
func (e *Env) Preloadable(dir, file string) string {
	// AddressSanitizer otherwise refuses to start after any preloaded library.
	e.Append("ASAN_OPTIONS", ":", "verify_asan_link_order=0")
	path := ForEachPlatform(dir, file)
	if strings.Contains(dir, " ") { // which ends a path in LD_PRELOAD
		e.Append("LD_LIBRARY_PATH", ":", dir)
		e.Append("LD_LIBRARY_PATH", ":", filepath.Dir(path))
		return file
	}
	return path
}

// ForEachPlatform returns a library's path for the dynamic linker. Where dir has a folder for each platform, a 32-bit
// program then finds a library that it can load. A shell that expands the path leaves the plain one.
func ForEachPlatform(dir, file string) string {
	if _, err := os.Stat(filepath.Join(dir, "i686", file)); err != nil {
		return filepath.Join(dir, file)
	}
	return filepath.Join(dir, "$PLATFORM", file)
}

// Pairs returns the whole environment as KEY=value pairs.
func (e *Env) Pairs() []string { return slices.Clone(e.pairs) }

// Changed returns the names of the variables that were set, in order.
func (e *Env) Changed() []string { return slices.Clone(e.changed) }
