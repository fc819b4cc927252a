package testenv

import (
	"os/exec"
	"strings"
	"testing"
)

// Output runs a command, requires success, and returns its standard output.
func Output(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%.2000s: %v\n%.4000s%.20000s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}
