// Package release_test uses the linux/amd64 archive as its users would. The folder's scripts are the slow checks.
package release_test

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/levelzero/launch"
	"github.com/gputrace/gputrace/testing/release/unpack"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

const platform = "linux-amd64"

func probe(prefix, vendor string) string { return prefix + "/lib/gputrace/gputrace-probe-" + vendor }

// requireCopiesTraced runs a command that records to the path it is given, and compares the trace with the ledger.
func requireCopiesTraced(t *testing.T, r sim.Runtime, command func(trace string) []string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "trace")
	args := command(dir)
	_, ledger := r.With("XDG_CACHE_HOME="+t.TempDir()).Run(t, args[0], args[1:]...)
	_, records := scenario.ReadTrace(t, dir)
	require.NotEmpty(t, ledger.OfKind(sim.KindCopy))
	require.Len(t, records.OfKind(trace.Copy), len(ledger.OfKind(sim.KindCopy)))
}

func TestTheArchiveIsCompleteAndPortable(t *testing.T) {
	prefix := unpack.Tar(t, platform)
	unpack.RequireExtras(t, os.DirFS(prefix))
	unpack.RequirePortable(t, prefix, elf.EM_X86_64)
}

func TestTheArchiveTheCommandAndTheHeaderAgreeOnTheVersion(t *testing.T) {
	prefix := unpack.Tar(t, platform)
	version := strings.Fields(testenv.Output(t, exec.Command(prefix+"/bin/gputrace", "version")))[1]
	require.Equal(t, "gputrace-"+version+"-"+platform, filepath.Base(prefix))
	header, err := os.ReadFile(prefix + "/include/gputrace.h")
	require.NoError(t, err)
	require.Equal(t, `GPUTRACE_VERSION "`+version+`"`, string(regexp.MustCompile(`GPUTRACE_VERSION ".*"`).Find(header)))
}

func TestPkgConfigFindsTheHeaderWhereverItIsUnpacked(t *testing.T) {
	prefix := unpack.Tar(t, platform)
	cmd := sim.Runtime{}.With("PKG_CONFIG_PATH="+prefix+"/lib/pkgconfig").
		Command(testenv.Installed(t, "pkg_config").Prefix+"/bin/pkg-config", "--cflags", "gputrace")
	include := strings.TrimPrefix(strings.TrimSpace(testenv.Output(t, cmd)), "-I")
	require.Equal(t, prefix+"/include", filepath.Clean(include))
}

func TestTheUnpackedArchiveAndItsLoneBinaryTraceEveryRuntime(t *testing.T) {
	prefix := unpack.Tar(t, platform)
	lone := filepath.Join(t.TempDir(), "gputrace")
	require.NoError(t, os.Link(prefix+"/bin/gputrace", lone))
	for _, r := range slices.Concat(sim.HSA(t), sim.LevelZero(t)) {
		for name, gputrace := range map[string]string{"installed": prefix + "/bin/gputrace", "alone": lone} {
			t.Run(r.Name+"/"+name, func(t *testing.T) {
				requireCopiesTraced(t, r, func(trace string) []string {
					return []string{gputrace, "record", "-o", trace, "--", probe(prefix, r.Vendor)}
				})
			})
		}
	}
}

// useLinker makes an unpacked program start with the ld.so of the working directory. Running that ld.so by name would
// not do: in glibc 2.17 that leaves a position-independent program without its stdout.
func useLinker(t *testing.T, program string) {
	t.Helper()
	usual := []byte("/lib64/ld-linux-x86-64.so.2")
	ours := make([]byte, len(usual))
	copy(ours, "./ld.so")
	content, err := os.ReadFile(program)
	require.NoError(t, err)
	require.True(t, bytes.Contains(content, usual))
	require.NoError(t, os.WriteFile(program, bytes.Replace(content, usual, ours, 1), 0o600))
}

func TestTheCommandAndTheAgentRunOnGlibc217(t *testing.T) {
	prefix, glibc := unpack.Tar(t, platform), testenv.Installed(t, "glibc_2_17").LibDir
	// Debian's runtimes need a newer glibc; conda-forge's do not.
	runtimes := []sim.Runtime{sim.HSA(t)[1], sim.LevelZero(t)[1]}
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(glibc+"/ld-linux-x86-64.so.2", "ld.so"))
	useLinker(t, prefix+"/bin/gputrace")
	for _, r := range runtimes {
		t.Run(r.Name, func(t *testing.T) {
			useLinker(t, probe(prefix, r.Vendor))
			requireCopiesTraced(t, r.With("LD_LIBRARY_PATH="+glibc, launch.WayVariable+"=preload"), func(trace string) []string {
				return []string{prefix + "/bin/gputrace", "record", "-o", trace, "--", probe(prefix, r.Vendor)}
			})
		})
	}
}

func TestTheInstalledSimulatorsServeTheDemoAfterAMove(t *testing.T) {
	prefix, first, moved := unpack.Tar(t, platform), t.TempDir(), filepath.Join(t.TempDir(), "with space")
	install := exec.Command(testenv.File(t, "testing/release/sim/install"), append(strings.Fields(os.Getenv("SIM_PARTS")), first)...)
	install.Dir = testenv.File(t, ".")
	testenv.Output(t, install)
	require.NoError(t, os.Rename(first, moved))

	dir := filepath.Join(t.TempDir(), "trace")
	testenv.Output(t, exec.Command(moved+"/bin/gputrace-sim", prefix+"/bin/gputrace", "demo", "-o", dir))

	_, records := scenario.ReadTrace(t, dir)
	for _, vendor := range []string{sim.VendorHSA, sim.VendorLevelZero} {
		require.NotEmpty(t, records.OfKind(trace.Copy).Where(func(r *trace.Record) bool { return r.Runtime() == vendor }), vendor)
	}
}
