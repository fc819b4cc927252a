// Package launch makes HSA programs load the agent.
package launch

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gputrace/gputrace/common/environ"
)

// NotAttached says why the HSA runtime may not have loaded the agent.
const NotAttached = "HSA attaches in the first hsa_init that succeeds, " +
	"unless the program's environment lost both HSA_TOOLS_LIB and LD_PRELOAD."

// toolPath escapes what HSA_TOOLS_LIB gives a meaning to.
var toolPath = strings.NewReplacer(`\`, `\\`, `"`, `\"`, ` `, `\ `)

var anyAgent = regexp.MustCompile(`(\\.|[^ \\])*/libgputrace\.so( |$)`)

// Prepare makes a program and its children load the agent in agentDir when they start HSA, after the user's own tools.
// It returns a few words on how.
func Prepare(env *environ.Env, agentDir string) (way string, err error) {
	InProcess(env, agentDir)
	// For a program that overwrites the list.
	env.Append("LD_PRELOAD", ":", env.Preloadable(agentDir, "libgputrace-hsa-preload.so"))
	return "HSA_TOOLS_LIB", nil
}

// InProcess is [Prepare] for a running process that has not started HSA. It returns the libraries that the process must
// load, which are none.
func InProcess(env *environ.Env, agentDir string) (libraries []string) {
	// The agent of an outer gputrace from another folder would record every call a second time.
	env.Set("HSA_TOOLS_LIB", strings.TrimSpace(anyAgent.ReplaceAllString(env.Get("HSA_TOOLS_LIB"), "")))
	env.Append("HSA_TOOLS_LIB", " ", toolPath.Replace(filepath.Join(agentDir, "libgputrace.so")))
	// From ROCm 6.1 the runtime would otherwise ignore that list whenever a rocprofiler tool is in the process.
	env.Set("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1")
	return nil
}
