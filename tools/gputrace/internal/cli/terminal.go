package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/gputrace/gputrace/common/trace"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isFile(w io.Writer) bool {
	file, _ := w.(*os.File)
	info, err := file.Stat() // It fails for nil.
	return err == nil && info.Mode().IsRegular()
}

// takesColor reports whether w is a terminal whose user has not turned colour off.
func takesColor(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// terminalWidth returns 0 unless w is a terminal.
func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// showProgress draws a bar while a trace is read so many times over, if that takes long and stderr is a terminal.
// The function that it returns wipes the bar, and may be called twice.
func (s *session) showProgress(t *trace.Trace, passes int) (done func()) {
	if !isTerminal(s.stderr) {
		return func() {}
	}
	const patience, interval = 500 * time.Millisecond, 100 * time.Millisecond
	before, all := t.Progress()
	all *= int64(passes)
	bar := progressbar.NewOptions64(max(all, 1), progressbar.OptionSetWriter(s.stderr), progressbar.OptionSetWidth(30),
		progressbar.OptionSetDescription("Reading"), progressbar.OptionClearOnFinish())
	stop := make(chan struct{})
	var drawer sync.WaitGroup
	drawer.Go(func() {
		for wait := patience; ; wait = interval {
			select {
			case <-time.After(wait):
				read, _ := t.Progress()
				_ = bar.Set64(max(min(read-before, all-1), 0)) // Nothing depends on the bar.
			case <-stop:
				if wait != patience {
					_ = bar.Finish()
				}
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		drawer.Wait()
	})
}
