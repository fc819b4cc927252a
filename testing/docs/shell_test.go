package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// standIns take the place of the reader's own program, and of programs that are not ours. The tests of jobs, exports and
// releases run the real launchers, query engines and builds.
var standIns = map[string]string{
	// The real one, with a note of each success: a shell overlooks a failure in $(...) or in the background.
	"gputrace":              `"$GPUTRACE" "$@" && echo >>"$SUCCESSES"`,
	"app python habits":     `"$CALLS" "$ADAPTER" work && while [ -e hold ]; do touch held; sleep 0.05; done`,
	"mpiexec srun torchrun": `while [ "$1" != gputrace ] && [ "$1" != ./app ] && [ $# -gt 0 ]; do shift; done; exec "${@:-./app}"`,
	"gputrace-sim":          `exec "$@"`,
	"less jq":               `cat >/dev/null`,
	"go cc":                 `while [ $# -gt 0 ]; do [ "$1" = -o ] && cp "$EXAMPLES"/*/"$2" .; shift; done`,
	"make pkg-config":       `:`,
}

// aJob records four ranks over more than three seconds, for commands that choose ranks and times.
const aJob = `for rank in 0 1 2 3; do (export RANK=$rank WORLD_SIZE=4; "$CALLS" "$ADAPTER" work; sleep 2.2; "$CALLS" "$ADAPTER" work;
sleep 1; "$CALLS" "$ADAPTER" work) & done; wait`

var (
	ourCommand = regexp.MustCompile(`(?m)(^|[ (])gputrace [a-z]`)
	comment    = regexp.MustCompile(`(?m)(^| )#.*`)
	background = regexp.MustCompile(`(?m)^.* &$`)
	traceName  = regexp.MustCompile(`[\w-]+\.trace\b`)
	recorded   = regexp.MustCompile(`-o ([\w-]+\.trace)\b`)
)

func countCommands(script string) int {
	return len(ourCommand.FindAllString(comment.ReplaceAllString(script, ""), -1))
}

// shell runs scripts as a reader would, on a simulated GPU.
type shell struct {
	sim.Runtime
	bin, job string
}

func newShell(t *testing.T) shell {
	t.Helper()
	a, bin := scenario.Adapters(t)[3], t.TempDir()
	for names, script := range standIns {
		for name := range strings.FieldsSeq(names) {
			require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/bash\n"+script+"\n"), 0o700))
		}
	}
	r := a.With("CALLS="+testenv.File(t, "testing/recording/programs/calls"), "ADAPTER="+a.Library, "EXAMPLES="+root(t)+"/examples",
		"GPUTRACE="+testenv.File(t, scenario.Installed), "PATH="+bin)
	return shell{r, bin, scenario.Record(t, r, "--", "sh", "-c", aJob).Dir}
}

// furnish returns a new directory with the files that a script uses but does not make.
func (s shell) furnish(t *testing.T, script string) string {
	t.Helper()
	links := map[string]string{"app": filepath.Join(s.bin, "app")}
	if !strings.Contains(script, "-o libcalllog.so") {
		links["libcalllog.so"] = testenv.File(t, "examples/calllog/libcalllog.so")
	}
	for _, trace := range traceName.FindAllString(script, -1) {
		links[trace] = s.job
	}
	for _, m := range recorded.FindAllStringSubmatch(script, -1) {
		delete(links, m[1])
	}
	dir := t.TempDir()
	for name, target := range links {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	return dir
}

// run returns an error unless the script succeeds, and every gputrace command in it ran and succeeded.
func (s shell) run(t *testing.T, script string) error {
	t.Helper()
	successes := filepath.Join(t.TempDir(), "successes")
	require.NoError(t, os.WriteFile(successes, nil, 0o600))
	// A program in the background runs on until the script's end.
	held := background.ReplaceAllString(script, "touch hold; $0 until [ -e held ] || ! kill -0 $$!; do sleep 0.05; done")
	cmd := s.With("SUCCESSES="+successes).Command("bash", "-euo", "pipefail", "-c", "trap 'rm -f hold; wait' EXIT\n"+held)
	cmd.Dir = s.furnish(t, script)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	notes, err := os.ReadFile(successes)
	if want := countCommands(script); err == nil && len(notes) != want {
		return fmt.Errorf("%d of %d gputrace commands succeeded: %s", len(notes), want, out)
	}
	return err
}
