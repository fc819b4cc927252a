package launch

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gputrace/gputrace/common/environ"
)

// toolABI is GPUTRACE_ABI_VERSION.
const toolABI = 1

// tools checks the tools that the environment names and those given, and returns the list of them all.
func tools(env *environ.Env, given []string) (string, error) {
	var paths, inGo []string
	for _, path := range slices.Concat(filepath.SplitList(env.Get("GPUTRACE_TOOLS")), given) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		if path == "" || slices.Contains(paths, absolute) {
			continue
		}
		isGo, err := checkTool(absolute, env)
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		if paths = append(paths, absolute); isGo {
			inGo = append(inGo, path)
		}
	}
	if len(inGo) > 1 {
		return "", fmt.Errorf("%s each bring a Go runtime, and a process can have only one; build them into one library",
			strings.Join(inGo, " and "))
	}
	return strings.Join(paths, ":"), nil
}

// checkTool runs none of the tool's code.
func checkTool(path string, env *environ.Env) (isGo bool, err error) {
	if strings.Contains(path, ":") {
		return false, errors.New("a tool's path cannot hold a colon")
	}
	if _, err := os.Stat(path); err != nil {
		return false, err.(*fs.PathError).Err //nolint:errorlint // os.Stat returns no other type.
	}
	file, err := elf.Open(path)
	if err != nil || file.Type != elf.ET_DYN {
		return false, errors.New("not a shared library")
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols()
	abi := 0
	for _, s := range symbols {
		if digits, ok := strings.CutPrefix(s.Name, "gputrace_tool_abi_"); ok && s.Section != elf.SHN_UNDEF {
			abi, _ = strconv.Atoi(digits)
		}
	}
	switch {
	case abi == 0:
		return false, errors.New("not a gputrace tool: it has no GPUTRACE_CONFIGURE")
	case abi != toolABI:
		return false, fmt.Errorf("built for tool ABI %d, and this gputrace has ABI %d", abi, toolABI)
	}
	return file.Section(".go.buildinfo") != nil, checkLinks(path, env)
}

// checkLinks has the dynamic linker look for the tool's libraries. Its symbols are left to the agent, as the program may
// supply them.
func checkLinks(path string, env *environ.Env) error {
	linker, err := dynamicLinker()
	if err != nil {
		return fmt.Errorf("cannot be checked: %w", err)
	}
	list := exec.Command(linker, path)
	list.Env = append(env.Pairs(), "LD_TRACE_LOADED_OBJECTS=1", "LC_ALL=C")
	out, err := list.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if err != nil || strings.Contains(line, "not found") {
			return fmt.Errorf("cannot be loaded: %s", strings.TrimSpace(line))
		}
	}
	return err
}

// dynamicLinker returns the path of the one that loaded this command.
func dynamicLinker() (string, error) {
	self, err := elf.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	defer self.Close()
	for _, segment := range self.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(path), "\x00"), err
		}
	}
	return "", errors.New("this gputrace is linked statically")
}
