package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnInterruptInTheMiddleOfAWriteLeavesNoFile(t *testing.T) {
	if dir := os.Getenv("WRITE_INTO"); dir != "" {
		require.NoError(t, new(session).writeTo(filepath.Join(dir, "out"), func(io.Writer) error {
			begun, err := os.ReadDir(dir)
			require.NoError(t, err)
			require.Len(t, begun, 1)
			require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
			time.Sleep(time.Minute) // The signal ends the process.
			return nil
		}))
		return
	}
	dir := t.TempDir()
	cmd := exec.Command("/proc/self/exe", "-test.run="+t.Name())
	cmd.Env = []string{"WRITE_INTO=" + dir}
	out, err := cmd.CombinedOutput()
	require.EqualError(t, err, "exit status 143", "%s", out)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
