// Package cross_test checks the archives for other platforms, and runs the linux/arm64 one under qemu-user.
package cross_test

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/release/unpack"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func TestTheChecksumsCoverEveryArchive(t *testing.T) {
	cmd := exec.Command("sha256sum", "--check", "SHA256SUMS")
	cmd.Dir = testenv.File(t, "tools/dist")
	require.Equal(t, 5, strings.Count(testenv.Output(t, cmd), ": OK\n"))
}

func TestLaptopArchivesHoldTheCommandForTheirPlatformAndNoAgent(t *testing.T) {
	windows, err := zip.OpenReader(unpack.Archive(t, "windows-amd64"))
	require.NoError(t, err)
	defer windows.Close()
	inWindows, err := fs.Sub(windows, strings.TrimSuffix(filepath.Base(unpack.Archive(t, "windows-amd64")), ".zip"))
	require.NoError(t, err)

	for name, c := range map[string]struct {
		files   fs.FS
		command string
	}{
		"darwin-amd64":  {os.DirFS(unpack.Tar(t, "darwin-amd64")), "bin/gputrace"},
		"darwin-arm64":  {os.DirFS(unpack.Tar(t, "darwin-arm64")), "bin/gputrace"},
		"windows-amd64": {inWindows, "bin/gputrace.exe"},
	} {
		t.Run(name, func(t *testing.T) {
			unpack.RequireExtras(t, c.files)
			_, err := fs.Stat(c.files, "lib/gputrace")
			require.ErrorIs(t, err, fs.ErrNotExist)

			command, err := fs.ReadFile(c.files, c.command)
			require.NoError(t, err)
			require.Equal(t, name, platformOf(t, command))
			require.True(t, bytes.Contains(command, []byte("programs can be traced only on Linux")))
		})
	}
}

func platformOf(t *testing.T, binary []byte) string {
	t.Helper()
	if file, err := pe.NewFile(bytes.NewReader(binary)); err == nil {
		return "windows-" + map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "amd64"}[file.Machine]
	}
	file, err := macho.NewFile(bytes.NewReader(binary))
	require.NoError(t, err)
	return "darwin-" + map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}[file.Cpu]
}

func TestTheArm64ArchiveIsCompleteAndPortable(t *testing.T) {
	prefix := unpack.Tar(t, "linux-arm64")
	unpack.RequireExtras(t, os.DirFS(prefix))
	unpack.RequirePortable(t, prefix, elf.EM_AARCH64)
}

// emulated returns the command line that runs an arm64 program on glibc 2.17.
func emulated(t *testing.T, args ...string) []string {
	t.Helper()
	sysroot := filepath.Dir(testenv.Installed(t, "glibc_2_17_arm64").LibDir)
	return append([]string{testenv.Installed(t, "qemu").Prefix + "/bin/qemu-aarch64-static", "-L", sysroot}, args...)
}

func output(t *testing.T, args []string) string {
	t.Helper()
	return testenv.Output(t, exec.Command(args[0], args[1:]...))
}

// recordOnArm64 traces a test program with the arm64 release. It requires that both platforms read the trace alike.
func recordOnArm64(t *testing.T, program string, args ...string) (stdout string, records scenario.Records) {
	t.Helper()
	gputrace, dir := unpack.Tar(t, "linux-arm64")+"/bin/gputrace", filepath.Join(t.TempDir(), "trace")
	stdout = output(t, slices.Concat(emulated(t, gputrace, "record", "--no-device", "-o", dir, "--"),
		emulated(t, testenv.File(t, "testing/release/cross/arm64/prefix/"+program)), args))

	for _, read := range [][]string{{"dump", "--format", "jsonl", dir}, {"report", "--format", "csv", dir}} {
		require.Equal(t, scenario.Output(t, read...), output(t, append(emulated(t, gputrace), read...)))
	}
	_, records = scenario.ReadTrace(t, dir)
	return stdout, records.OfKind(trace.Call)
}

func TestEveryWrapperRecordsItsValuesOnArm64(t *testing.T) {
	for name, args := range map[string][]string{"recorded": nil, "recorded and traced": {"traced"}} {
		t.Run(name, func(t *testing.T) {
			stdout, records := recordOnArm64(t, "every_function", args...)
			lines := strings.Split(strings.TrimSpace(stdout), "\n")
			require.Len(t, records, len(lines))
			for i, r := range records {
				printed := strings.Fields(lines[i])
				require.Equal(t, printed[0], r.Name)
				words, err := binary.Append(nil, binary.LittleEndian, r.Call.Words)
				require.NoError(t, err)
				for j, p := range r.Call.Function.Params {
					require.Equal(t, printed[1+j], hex.EncodeToString(words[8*p.Word:][:p.Type.Size]), "%s of %s", p.Name, r.Name)
				}
			}
		})
	}
}

func TestTheArm64AgentWrapsTheTablesOfROCm7(t *testing.T) {
	for name, way := range map[string]string{"OnLoad": "l", "rocprofiler-register": "r"} {
		t.Run(name, func(t *testing.T) {
			args := strings.Fields(way + " 3 6 2 74 14 13")
			_, records := recordOnArm64(t, "table_host", args...)

			host := testenv.File(t, "testing/hsa/tablehost/table_host")
			native := scenario.Record(t, sim.Runtime{}, append([]string{"--no-device", "--", host}, args...)...)
			require.NotEmpty(t, records)
			require.Equal(t, native.Records.OfKind(trace.Call).Names(), records.Names())
		})
	}
}
