package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	inline = regexp.MustCompile("`([^`]*)`")
	// A synopsis is a command's bare name, or has a placeholder in capitals.
	synopsis = regexp.MustCompile(`^gputrace \w+$| [A-Z]+( |$)`)
	fenced   = regexp.MustCompile("(?s)```.*?```")
	makes    = regexp.MustCompile("(?m)(?:^|`)make((?: [a-z][a-z-]*)+)")
)

// scripts returns a page's shell blocks that run gputrace, and the commands in its text. Those of the tutorial's console
// blocks run in testing/analysis, on the tutorial's own program.
func scripts(page string) (found []string) {
	for _, block := range blocks(page, "sh") {
		if countCommands(block) > 0 {
			found = append(found, block)
		}
	}
	for _, m := range inline.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		switch command := strings.Join(strings.Fields(m[1]), " "); {
		case countCommands(command) == 0:
		case synopsis.MatchString(command):
			found = append(found, strings.Replace(command+" ", " -- ", " --help -- ", 1)+"--help")
		default:
			found = append(found, command)
		}
	}
	return found
}

func TestCommands(t *testing.T) {
	sh := newShell(t)
	t.Run("every one in the docs works", func(t *testing.T) {
		ran := 0
		for name, page := range pages(t) {
			for i, script := range scripts(page) {
				ran += countCommands(script)
				t.Run(fmt.Sprint(name, " ", i+1), func(t *testing.T) { require.NoError(t, sh.run(t, script), script) })
			}
		}
		t.Log(ran, "commands")
		require.Greater(t, ran, 50)
	})
	t.Run("a wrong one is noticed", func(t *testing.T) {
		for page, want := range map[string]string{
			"`gputrace report run.trace --table nothing`":                  "choose from",
			"`gputrace reprot`":                                            "unknown command",
			"`gputrace report TRACE --nothing`":                            "unknown flag",
			"```sh\n(eval \"$(gputrace env --nothing)\"; ./app)\n```":      "0 of 1 gputrace commands",
			"```sh\ngputrace version\ntrue || gputrace report\n```":        "1 of 2 gputrace commands",
			"```sh\ngputrace record -- sh -c './app; exit 1' &\ntrue\n```": "0 of 1 gputrace commands",
		} {
			require.ErrorContains(t, sh.run(t, scripts(page)[0]), want, page)
		}
	})
}

func TestEveryMakeTargetInTheDocsExists(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root(t), "Makefile"))
	require.NoError(t, err)
	named := 0
	for name, page := range pages(t) {
		code := strings.Join(append(blocks(page, "sh"), inline.FindAllString(fenced.ReplaceAllString(page, ""), -1)...), "\n")
		for _, m := range makes.FindAllStringSubmatch(code, -1) {
			for target := range strings.FieldsSeq(m[1]) {
				require.Contains(t, string(makefile), "\n"+target+":", name)
				named++
			}
		}
	}
	require.Greater(t, named, 15)
}
