package sim

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/testenv"
)

// Run runs program on the runtime, requires it to succeed, and returns its standard output and
// the ledger of that run.
func (r Runtime) Run(tb testing.TB, program string, args ...string) (string, *Ledger) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "ledger.jsonl")
	stdout := testenv.Output(tb, r.WithLedger(path).Command(program, args...))
	ledger, err := ReadLedger(path)
	require.NoError(tb, err)
	return stdout, ledger
}

// Each runs a subtest on each of the runtimes.
func Each(t *testing.T, runtimes []Runtime, test func(*testing.T, Runtime)) {
	t.Helper()
	for _, r := range runtimes {
		t.Run(r.Name, func(t *testing.T) { test(t, r) })
	}
}
