// Package launch makes a program's Level Zero loader take the agent for its validation layer.
package launch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gputrace/gputrace/common/environ"
)

// NotAttached says why the agent may not have seen this runtime.
const NotAttached = "Level Zero attaches at zeInit, zeInitDrivers or zesInit if the loader finds a driver, " +
	"unless the program is setuid or its environment lost LD_PRELOAD or ZE_ENABLE_VALIDATION_LAYER."

// WayVariable chooses the way in: "preload", the default, or "audit". Under any auditor, glibc cannot start a program
// whose libraries need much static TLS, and before 2.35 it slows every call between libraries.
const WayVariable = "GPUTRACE_LEVELZERO_WAY"

const (
	layerFile   = "libgputrace-levelzero-layer.so"
	aliasFile   = "libgputrace-levelzero-alias.so"
	auditFile   = "libgputrace-levelzero-audit.so"
	preloadFile = "libgputrace-levelzero-preload.so"

	layerVariable    = "GPUTRACE_LEVELZERO_LAYER"
	validateVariable = "GPUTRACE_LEVELZERO_VALIDATE"
	enableVariable   = "ZE_ENABLE_VALIDATION_LAYER"
)

// Prepare sets what makes a program and its children load the agent in agentDir, and names the way in.
func Prepare(env *environ.Env, agentDir string) (way string, err error) {
	if strings.ContainsAny(agentDir, ":;") {
		return "", fmt.Errorf("the dynamic linker cannot load from %q: the path has a colon or semicolon", agentDir)
	}
	switch choice := env.Get(WayVariable); choice {
	case "audit":
		env.Append("LD_AUDIT", ":", environ.ForEachPlatform(agentDir, auditFile))
		way = "LD_AUDIT"
	case "preload", "":
		env.Append("LD_PRELOAD", ":", env.Preloadable(agentDir, preloadFile))
		way = "LD_PRELOAD"
	default:
		return "", fmt.Errorf("%s is %q, not audit or preload", WayVariable, choice)
	}
	enableLayer(env, agentDir)
	return "validation layer, by " + way, nil
}

// InProcess is [Prepare] for a running process that has not initialised Level Zero. The caller applies env and opens
// the libraries with RTLD_LOCAL; the loader then finds the layer already open.
func InProcess(env *environ.Env, agentDir string) (libraries []string) {
	enableLayer(env, agentDir)
	return []string{filepath.Join(agentDir, aliasFile)}
}

// enableLayer keeps the user's own choice about validation, unless an outer gputrace has done so.
func enableLayer(env *environ.Env, agentDir string) {
	if env.Get(layerVariable) == "" {
		if env.Get(enableVariable) == "1" {
			env.Set(validateVariable, "1")
		} else if slices.ContainsFunc(env.Pairs(), asksForCheck) {
			env.Set(validateVariable, "0")
		}
	}
	env.Set(layerVariable, filepath.Join(agentDir, layerFile))
	env.Set(enableVariable, "1")
}

// asksForCheck knows the variables that layer.c knows.
func asksForCheck(pair string) bool {
	isChecker, _ := filepath.Match("ZEL_ENABLE_*_CHECKER=1", pair) // The pattern is valid.
	return isChecker || slices.Contains([]string{
		"ZE_ENABLE_PARAMETER_VALIDATION=1", "ZE_ENABLE_THREADING_VALIDATION=1", "ZE_ENABLE_HANDLE_LIFETIME=1",
	}, pair)
}
