// Package unpack opens release archives for tests, and checks what is promised of every Linux one.
package unpack

import (
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/testenv"
)

// Archive returns the path of a platform's archive, such as "linux-amd64", which is in the test's data.
func Archive(t *testing.T, platform string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(testenv.File(t, "tools/dist"), "gputrace-*-"+platform+".*"))
	require.NoError(t, err)
	require.Len(t, found, 1)
	return found[0]
}

// Tar unpacks a platform's archive with the system's tar, and returns its top folder.
func Tar(t *testing.T, platform string) string {
	t.Helper()
	archive, dir := Archive(t, platform), t.TempDir()
	testenv.Output(t, exec.Command("tar", "-xzf", archive, "-C", dir))
	return filepath.Join(dir, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))
}

// extras are in every archive.
var extras = []string{
	"include/gputrace.h", "include/gputrace_annotate.h", "lib/pkgconfig/gputrace.pc", "share/doc/gputrace/LICENSE",
	"share/bash-completion/completions/gputrace", "share/fish/vendor_completions.d/gputrace.fish",
	"share/powershell/gputrace.ps1", "share/zsh/site-functions/_gputrace",
}

// RequireExtras requires all that an archive has beside its binaries.
func RequireExtras(t *testing.T, tree fs.FS) {
	t.Helper()
	for _, file := range extras {
		content, err := fs.ReadFile(tree, file)
		require.NoError(t, err)
		require.NotEmpty(t, content, file)
	}
}

// exports has a pattern for the symbols that each library may put into a traced program.
var exports = map[string]string{
	"libgputrace.so":                    "OnLoad|OnUnload|rocprofiler_set_api_table|gputrace_get_api(_to_annotate)?|gputrace_levelzero_wrap",
	"libgputrace-hsa-preload.so":        "getenv",
	"libgputrace-itt.so":                "__itt_api_init",
	"libgputrace-roctx.so":              `dlsym|roctx\w+`,
	"libgputrace-levelzero-alias.so":    "",
	"libgputrace-levelzero-audit.so":    "la_objsearch|la_version",
	"libgputrace-levelzero-fallback.so": "",
	"libgputrace-levelzero-layer.so":    `ze[lrst]?Get\w+ProcAddrTable|zelLoader(GetVersion|SetLogger)`,
	"libgputrace-levelzero-preload.so":  "dlopen",
}

// for32Bits matches the empty libraries that a 32-bit program loads in place of ours.
var for32Bits = regexp.MustCompile(`^lib/gputrace/i[56]86/`)

// RequirePortable requires that every binary in a Linux tree is for the machine, needs only glibc 2.17, exports only
// what it should, and has no path of the machine that built it.
func RequirePortable(t *testing.T, prefix string, machine elf.Machine) {
	t.Helper()
	binaries := []string{"bin/gputrace"}
	require.NoError(t, fs.WalkDir(os.DirFS(prefix), "lib/gputrace", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "SHA256SUMS" {
			binaries = append(binaries, name)
		}
		return err
	}))
	require.Contains(t, binaries, "lib/gputrace/libgputrace.so")
	for _, name := range binaries {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(prefix, name)
			file, err := elf.Open(path)
			require.NoError(t, err)
			defer file.Close()
			if machine == elf.EM_X86_64 && for32Bits.MatchString(name) {
				require.Equal(t, elf.EM_386, file.Machine)
				return
			}
			require.Equal(t, machine, file.Machine)
			requireOnlyOldGlibc(t, file)
			if strings.HasSuffix(path, ".so") {
				requireIntendedExports(t, file, filepath.Base(path))
			}
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, part := range []string{"/execroot/", "-conda-linux-gnu/sysroot", "/gputrace-build/"} {
				require.Zero(t, bytes.Count(content, []byte(part)), "paths with %s", part)
			}
		})
	}
}

func requireOnlyOldGlibc(t *testing.T, file *elf.File) {
	t.Helper()
	libraries, err := file.ImportedLibraries()
	require.NoError(t, err)
	for _, library := range libraries {
		require.Regexp(t, `^(lib(c|dl|m|pthread|resolv|rt)\.so\.\d|ld-linux-.*|libgputrace.*)$`, library)
	}
	symbols, err := file.ImportedSymbols()
	require.NoError(t, err)
	for _, s := range symbols {
		require.Regexp(t, `^(GLIBC_2\.(\d|1[0-7])(\.\d+)?)?$`, s.Version, s.Name)
	}
}

func requireIntendedExports(t *testing.T, file *elf.File, name string) {
	t.Helper()
	require.Contains(t, exports, name, "say what this library may export")
	symbols, err := file.DynamicSymbols()
	require.NoError(t, err)
	// Old start-up files define these in every library.
	toolchains := []string{"_init", "_fini"}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && elf.ST_BIND(s.Info) != elf.STB_LOCAL && !slices.Contains(toolchains, s.Name) {
			require.Regexp(t, "^("+exports[name]+")$", s.Name)
		}
	}
}
