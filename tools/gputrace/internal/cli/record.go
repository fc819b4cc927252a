package cli

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gputrace/gputrace/tools/gputrace/internal/agentdir"
	"github.com/gputrace/gputrace/tools/gputrace/internal/child"
	"github.com/gputrace/gputrace/tools/gputrace/internal/launch"
	"github.com/gputrace/gputrace/tools/gputrace/internal/salvage"
)

// tracing holds the flags that record and env share.
type tracing struct {
	launch.Options
	output string
}

func addTracingFlags(cmd *cobra.Command) *tracing {
	t, flags := &tracing{}, cmd.Flags()
	flags.StringVarP(&t.output, "output", "o", "", "write the trace to `TRACE`, a new or empty directory (default PROGRAM-DATE-TIME.trace)")
	flags.BoolVar(&t.NoDevice, "no-device", false, "record host calls only")
	flags.BoolVar(&t.NoFold, "no-fold", false, "keep each poll, where runs of identical ones would fold into one record")
	flags.StringArrayVar(&t.Include, "include", nil, "record only the functions that match `GLOB` (repeatable)")
	flags.StringArrayVar(&t.Exclude, "exclude", nil, "do not record the functions that match `GLOB` (repeatable)")
	flags.StringVar(&t.Devices, "devices", "", "time work only on the GPUs in `LIST`, such as 0,2-3, as each runtime numbers them")
	flags.StringVar(&t.Ranks, "ranks", "", "in a parallel job, trace only the ranks in `LIST`, such as 0-3,8")
	flags.StringVar(&t.MaxSize, "max-size", "", "let each process's file grow to `SIZE`, such as 500MB, and count what follows as lost")
	flags.StringArrayVar(&t.Tools, "tool", nil, "load the tool `LIB.so` into the program (repeatable)")
	flags.StringArrayVar(&t.Inject, "inject", nil, "make calls fail or wait by a `RULE`, GLOB:error=STATUS:delay=TIME:when=N (repeatable)")
	addCaptureFlags(cmd, &t.Capture)
	for _, name := range []string{"include", "exclude"} {
		_ = cmd.RegisterFlagCompletionFunc(name, completeFunctions) // It exists.
	}
	return t
}

func (s *session) record() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [flags] -- PROGRAM [ARG...]",
		Short: "Run a program, record its calls and device work, and print a summary",
		Long: `Run a program, record its calls and device work and those of its children, and print a summary on stderr.

The program gets its arguments, streams and signals as it would without gputrace, and gputrace ends as the program did.
The exit status is 125 if gputrace itself fails before that, 126 if the program cannot be run, and 127 if it is not found.`,
		Example: "  gputrace record -- ./app --size 100\n  gputrace record -o run.trace --include 'zeMem*' -- python train.py",
	}
	cmd.Flags().SetInterspersed(false)
	t := addTracingFlags(cmd)
	quiet := cmd.Flags().BoolP("quiet", "q", false, "print no summary")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		s.status = child.StatusOwnFailure
		return cmd.Root().FlagErrorFunc()(cmd, err)
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s.status = child.StatusOwnFailure
		if len(args) == 0 {
			return errors.New("name a program to run: gputrace record -- PROGRAM [ARG...]")
		}
		if err := t.CheckProgram(args); err != nil {
			return err
		}
		return s.runRecord(t, *quiet, args)
	}
	return cmd
}

func (s *session) runRecord(t *tracing, quiet bool, args []string) error {
	if child.ErrUnsupported != nil {
		return child.ErrUnsupported
	}
	env, err := t.Environment(os.Environ())
	if err != nil {
		return err
	}
	out, err := launch.Claim(t.output, args[0])
	if err != nil {
		return err
	}
	launch.SetOutput(env, out.Dir)
	host, _ := os.Hostname() // With none, the agent starts a salvager.
	launch.SetLauncherHost(env, host)
	out.Forward(env, args)
	go salvage.Sweep() // Another trace's file system may hang.
	witness := filepath.Join(env.Get("GPUTRACE_AGENT_DIR"), agentdir.Witness)
	ending, err := child.Run(args, env.Pairs(), witness, func(err error) { s.log.Warn().Msg(err.Error()) })
	signal.Ignore(syscall.SIGPIPE) // A closed stderr must not change the exit status.
	outcome, releaseErr := out.Release()
	if notStarted, ok := errors.AsType[*child.StartError](err); ok {
		s.status = notStarted.Status()
	}
	if err != nil {
		return err
	}
	if releaseErr != nil {
		s.log.Warn().Msg(releaseErr.Error())
	}
	switch {
	case outcome == launch.Empty:
		s.explainNoTrace(args[0], quiet)
	case outcome == launch.Removed && !quiet:
		s.log.Warn().Msgf("%s was removed during the run, so there is no summary", out.Name)
	case outcome == launch.Traced && !quiet:
		if err := s.printSummary(out.Name); err != nil {
			s.log.Warn().Msg(err.Error())
		}
	}
	s.status = ending.Imitate()
	return nil
}

func (s *session) explainNoTrace(program string, quiet bool) {
	s.log.Warn().Msgf("no GPU runtime attached, so there is no trace: %s may use no GPU, have ended before it started one, "+
		"clear its environment, or run another gputrace, which then has the trace", program)
	for _, b := range launch.Backends {
		if !quiet {
			s.log.Warn().Msg(b.NotAttached)
		}
	}
}
