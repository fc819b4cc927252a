package cli

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gputrace/gputrace/tools/gputrace/internal/salvage"
)

// salvage is started by the agent, in common/agent/salvager.c.
func (*session) salvage() *cobra.Command {
	return &cobra.Command{
		Use:    "salvage BUFFERS",
		Short:  "Wait for a traced process to end, and save what it left in shared memory",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM) // A scheduler sends them to all of a job.
			go salvage.Sweep()
			return salvage.Await(args[0])
		},
	}
}
