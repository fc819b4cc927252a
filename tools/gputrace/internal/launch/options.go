// Package launch turns the user's choices into the environment in which programs are traced.
package launch

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gputrace/gputrace/common/environ"
	"github.com/gputrace/gputrace/common/numbers"
	"github.com/gputrace/gputrace/tools/gputrace/internal/agentdir"
)

// Options are the choices that `record` and `env` share, as they were typed.
type Options struct {
	Capture
	NoDevice, NoFold bool
	Include, Exclude []string
	Devices, Ranks   string
	MaxSize          string
	Tools, Inject    []string
}

// Environment checks the options and returns base with all that tracing needs, but for [SetOutput]. Every setting is
// made anew, so that none leaks in from an outer run.
func (o *Options) Environment(base []string) (*environ.Env, error) {
	env := environ.New(base)
	for _, setting := range []struct {
		variable, flag string
		value          func() (string, error)
	}{
		{"GPUTRACE_NO_DEVICE", "--no-device", switched(o.NoDevice)},
		{"GPUTRACE_NO_FOLD", "--no-fold", switched(o.NoFold)},
		{"GPUTRACE_SKIP", "--include, --exclude", o.skipped},
		{"GPUTRACE_DEVICES", "--devices", listed(o.Devices)},
		{"GPUTRACE_RANKS", "--ranks", listed(o.Ranks)},
		{"GPUTRACE_MAX_SIZE", "--max-size", o.maxSize},
		{"GPUTRACE_START_PAUSED", "--start-paused", switched(o.StartPaused)},
		{"GPUTRACE_DELAY_UNTIL_NS", "--delay", o.delayUntil},
		{"GPUTRACE_DURATION_NS", "--duration", o.duration},
		{"GPUTRACE_CAPTURE_RANGE", "--capture-range", o.awaitedRange},
		{"GPUTRACE_STACKS", "--stacks", o.stacked},
		{"GPUTRACE_INJECT", "--inject", func() (string, error) { return injections(o.Inject) }},
		{"GPUTRACE_TOOLS", "--tool", func() (string, error) { return tools(env, o.Tools) }},
	} {
		value, err := setting.value()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.flag, err)
		}
		env.Set(setting.variable, value)
	}
	dir, err := agentdir.Find()
	if err != nil {
		return nil, err
	}
	env.Set("GPUTRACE_AGENT_DIR", dir)
	command, _ := os.Executable() // With none, the agent starts no salvager.
	env.Set("GPUTRACE_COMMAND", command)
	SetLauncherHost(env, "")
	for _, b := range Backends {
		if _, err := b.Prepare(env, dir); err != nil {
			return nil, fmt.Errorf("%s: %w", b.Runtime, err)
		}
		if !o.NoRanges {
			b.TakeRanges(env, dir)
		}
	}
	return env, nil
}

// SetOutput has traces written into a directory, given by its absolute path.
func SetOutput(env *environ.Env, dir string) { env.Set("GPUTRACE_OUTPUT", dir) }

// SetLauncherHost names the host on which a launcher salvages buffers. On any other the agent sees to that.
func SetLauncherHost(env *environ.Env, host string) { env.Set("GPUTRACE_LAUNCHER_HOST", host) }

func switched(on bool) func() (string, error) {
	return func() (string, error) {
		if on {
			return "1", nil
		}
		return "", nil
	}
}

// skipped lists the ids of the functions not to record.
func (o *Options) skipped() (string, error) {
	var ids []int
	if o.Include != nil {
		included, err := Functions(o.Include)
		if err != nil {
			return "", err
		}
		for _, f := range AllFunctions() {
			if !slices.Contains(included, f) {
				ids = append(ids, int(f.ID))
			}
		}
	}
	if o.Exclude != nil {
		excluded, err := Functions(o.Exclude)
		if err != nil {
			return "", err
		}
		for _, f := range excluded {
			ids = append(ids, int(f.ID))
		}
	}
	return numbers.Of(ids...).String(), nil
}

func listed(typed string) func() (string, error) {
	return func() (string, error) {
		if list := strings.TrimSpace(typed); list == "" || strings.EqualFold(list, "all") {
			return "", nil
		}
		set, err := numbers.Parse(typed)
		return set.String(), err
	}
}

func (o *Options) maxSize() (string, error) {
	if o.MaxSize == "" {
		return "", nil
	}
	const least = 1e6 // The descriptions of the APIs come first.
	size, err := humanize.ParseBytes(strings.TrimSpace(o.MaxSize))
	if err != nil || size < least {
		return "", fmt.Errorf("%q is not a size of 1MB or more, such as 500MB or 2GiB", o.MaxSize)
	}
	return fmt.Sprint(size), nil
}
