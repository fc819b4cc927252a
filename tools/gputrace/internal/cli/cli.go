// Package cli is the gputrace command, with a file for each subcommand.
package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/gputrace/gputrace/common/text"
)

// session is one run of the command.
type session struct {
	stdout, stderr io.Writer
	log            zerolog.Logger
	// status is the exit status, if it is not simply 0 for success and 1 for an error.
	status int
}

// Run runs the command and returns its exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	s := &session{stdout: stdout, stderr: stderr, log: newLogger(stderr)}
	root := s.root()
	root.SetArgs(append([]string{}, args...))
	if err := root.Execute(); err != nil && !errors.Is(err, syscall.EPIPE) {
		s.log.Error().Msg(err.Error())
		return max(s.status, 1)
	}
	return s.status
}

// newLogger writes each diagnostic as one line that starts with the command's name.
func newLogger(w io.Writer) zerolog.Logger {
	return zerolog.New(zerolog.ConsoleWriter{
		Out: w, NoColor: true, PartsOrder: []string{zerolog.MessageFieldName},
		FormatMessage: func(message any) string {
			lines := strings.FieldsFunc(fmt.Sprint(message), func(r rune) bool { return r == '\n' || r == '\t' })
			return "gputrace: " + text.Printable(strings.Join(lines, " "))
		},
	})
}

func (s *session) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "gputrace",
		Short:         "Trace and profile programs that use AMD or Intel GPUs",
		Example:       "  gputrace record -o run.trace -- ./app --size 100\n  gputrace report run.trace",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		s.record(),
		s.pause(),
		s.resume(),
		s.report(),
		s.dump(),
		s.diff(),
		s.export(),
		s.doctor(),
		s.demo(),
		s.apis(),
		s.env(),
		s.version(),
		s.reference(),
		s.salvage(),
	)
	return root
}
