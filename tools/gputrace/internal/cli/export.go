package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gputrace/gputrace/common/export/chrome"
	"github.com/gputrace/gputrace/common/export/perfetto"
	"github.com/gputrace/gputrace/common/export/pprof"
	"github.com/gputrace/gputrace/common/export/table"
	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/report"
	"github.com/gputrace/gputrace/common/trace"
)

var formatsByExtension = map[string]string{
	".json": "chrome", ".parquet": "parquet", ".pprof": "pprof", ".prof": "pprof", ".pb.gz": "pprof", ".csv": "csv",
}

func (s *session) export() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [flags] TRACE",
		Short: "Write a trace in another tool's format",
		Example: `  gputrace export run.trace -o run.pftrace --from 2s --to 3s    # for the Perfetto viewer
  gputrace export run.trace --format pprof -o gpu.pprof         # for go tool pprof
  gputrace export run.trace --format parquet -o run.parquet     # a directory, for DuckDB or Spark`,
	}
	takesTraces(cmd, 1)
	format := addChoice(cmd, "format", "the format, unless the extension of PATH says it", "perfetto", "chrome", "parquet", "pprof", "csv")
	output := cmd.Flags().StringP("output", "o", "", "write to `PATH`, a directory for parquet (default: the standard output)")
	chosen := addFilterFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		for extension, implied := range formatsByExtension {
			if strings.HasSuffix(strings.ToLower(filepath.Clean(*output)), extension) && !format.given {
				format.value = implied
			}
		}
		v, err := chosen.open(args[0])
		if err != nil {
			return err
		}
		size, err := s.exportTo(*output, format.value, v)
		if err == nil {
			s.warn(append(report.TraceWarnings(v.Trace), timeline.SizeWarnings(v, size)...))
		}
		return err
	}
	return cmd
}

// exportTo returns the size that a timeline viewer would have to load, or 0 if the format is not for one.
func (s *session) exportTo(path, format string, v *filter.View) (size int64, err error) {
	passes, writeTo := 1, s.writeTo
	if format != "parquet" && format != "csv" && slices.ContainsFunc(v.Trace.Processes, (*trace.Process).HasQueues) {
		passes = timeline.Passes
	}
	switch format {
	case "parquet":
		defer s.showProgress(v.Trace, passes)()
		return 0, writeParts(path, v)
	case "perfetto", "pprof":
		writeTo = s.writeBinaryTo
	}
	err = writeTo(path, func(w io.Writer) (err error) {
		if isFile(w) { // A bar would be drawn over the text, or over a pager.
			defer s.showProgress(v.Trace, passes)()
		}
		switch format {
		case "perfetto":
			size, err = perfetto.Write(w, v)
		case "chrome":
			size, err = chrome.Write(w, v)
		case "pprof":
			err = pprof.Write(w, v)
		default:
			err = table.WriteCSV(w, v)
		}
		return err
	})
	return size, err
}
