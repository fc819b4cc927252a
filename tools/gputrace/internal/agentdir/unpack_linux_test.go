package agentdir

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

var someFiles = fstest.MapFS{Library: {Data: []byte("the agent")}}

func privateDir(t *testing.T) string {
	t.Helper()
	t.Setenv("TMPDIR", "/tmp") // Bazel's own may lie below a directory that others can write.
	return t.TempDir()
}

func TestAFileThatACleanerTookIsRestored(t *testing.T) {
	parent := filepath.Join(privateDir(t), "cache")
	for range 2 {
		dir, err := unpack(someFiles, parent)
		require.NoError(t, err)
		require.NoError(t, os.Remove(filepath.Join(dir, Library)))
	}
}

func TestAPlaceThatOthersCanChangeIsRefusedEvenThroughALink(t *testing.T) {
	root := privateDir(t)
	open, link := filepath.Join(root, "open"), filepath.Join(root, "link")
	require.NoError(t, os.Mkdir(open, 0o700))
	require.NoError(t, os.Symlink(open, link))
	for _, mode := range []os.FileMode{0o777, 0o770, 0o777 | os.ModeSticky} {
		require.NoError(t, os.Chmod(open, mode))
		_, err := unpack(someFiles, link)
		require.ErrorContains(t, err, "other users can change "+open)
	}
}

func TestANoexecMountIsRefused(t *testing.T) {
	if mount := os.Getenv("MOUNT_AT"); mount != "" {
		if err := unix.Mount("tmpfs", mount, "tmpfs", unix.MS_NOEXEC, "mode=700"); err != nil {
			t.Skip("cannot mount: ", err)
		}
		parent := filepath.Join(mount, "cache")
		_, err := unpack(someFiles, parent)
		require.ErrorContains(t, err, "is mounted noexec")
		require.NoDirExists(t, parent)

		require.NoError(t, unix.Mount("", mount, "", unix.MS_REMOUNT, ""))
		_, err = unpack(someFiles, parent)
		require.NoError(t, err)
		return
	}
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run="+t.Name())
	cmd.Env = []string{"MOUNT_AT=" + privateDir(t)}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil || bytes.Contains(out, []byte("--- SKIP")) {
		t.Skipf("this host lets no user mount in a namespace: %v\n%s", err, out)
	}
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS")
}
