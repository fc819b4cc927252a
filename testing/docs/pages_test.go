// Package docs_test keeps the manual true: its commands run, its code compiles, and its links lead somewhere.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/testenv"
)

func root(t *testing.T) string {
	t.Helper()
	return filepath.Dir(testenv.File(t, "README.md"))
}

// contents returns the files that match patterns, by their paths in the repository.
func contents(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(root(t), pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			found[strings.TrimPrefix(path, root(t)+"/")] = string(text)
		}
	}
	return found
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	return contents(t, "*.md", "docs/*.md")
}

func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	require.Equal(t, scenario.Output(t, "reference"), pages(t)["docs/commands.md"], "run `make generate`")
}

func TestTheGuidesCodeIsTakenFromFilesThatAreCompiled(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), "") }
	var compiled string
	for _, source := range contents(t, "testing/docs/guide_test.go", "testing/docs/testdata/guide.c", "testing/analysis/programs/train.c", "examples/*/*.go", "examples/*/*.c") {
		compiled += squeeze(source)
	}
	checked, include := 0, regexp.MustCompile(`#include .*`)
	for name, page := range pages(t) {
		for _, block := range append(blocks(page, "go"), blocks(page, "c")...) {
			includes, code := strings.Join(include.FindAllString(block, -1), ""), include.ReplaceAllString(block, "")
			require.True(t, strings.Contains(compiled, squeeze(includes)) && strings.Contains(compiled, squeeze(code)),
				"%s has code that is compiled nowhere:\n%s", name, block)
			checked++
		}
	}
	require.Greater(t, checked, 5)
}

func TestTheWorkspaceInTheDocsIsTheOneThatIsBuilt(t *testing.T) {
	const path = "testing/release/testdata/workspace/WORKSPACE.in"
	require.Contains(t, contents(t, path)[path], blocks(pages(t)["docs/install.md"], "starlark")[0])
}

func TestLinksBetweenPagesLeadToTheirHeadings(t *testing.T) {
	all := pages(t)
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w -]`)
	for name, page := range all {
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := page
			if m[1] != "" {
				target = all[filepath.Join(filepath.Dir(name), m[1])]
			}
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(target, -1) {
				anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			require.NotEmpty(t, target, "%s links to %s", name, m[0])
			require.Contains(t, anchors, m[2], "%s links to %s", name, m[0])
		}
		if page := filepath.Base(name); name != page {
			require.Contains(t, all["README.md"], "(docs/"+page+")")
		}
	}
}
