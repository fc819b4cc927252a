//go:build cgo

package child

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A witness tells a signal sent to this process alone from one sent to its whole group or job, as by Ctrl-C or a
// scheduler. The program has had the second kind already, and must not get it twice. Nothing in a signal says which it
// is, so the witness is an idle process beside the program, with all signals blocked: those it is sent stay pending.
// It is a program of its own, whose name is not the command's, so that pkill and pidof do not take one for the other.
type witness struct {
	program  string
	warn     func(error)
	pid      int
	lifeline *os.File
	// unclaimed has the signals that an earlier witness saw, and that this process has not handled yet.
	unclaimed uint64
	// tooEarly has those that came before the program started, and that this process has not handled yet.
	tooEarly uint64
}

// newWitness returns one that sees nothing if no process can be started.
func newWitness(program string, warn func(error)) *witness {
	w := &witness{program: program, warn: warn}
	input, lifeline, err := os.Pipe()
	if err == nil {
		defer input.Close()
		w.lifeline = lifeline
		attr := &syscall.ProcAttr{Files: []uintptr{input.Fd(), input.Fd(), input.Fd()}}
		w.pid, err = start(program, []string{filepath.Base(program)}, attr, math.MaxUint64)
	}
	if err != nil {
		warn(fmt.Errorf("a signal to the whole job, such as Ctrl-C, may reach the program twice: %w", &StartError{program, err}))
	}
	return w
}

func (w *witness) pending() (signals uint64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.pid))
	_, mask, _ := strings.Cut(string(status), "ShdPnd:")
	_, _ = fmt.Sscanf(mask, "%x", &signals)
	return signals
}

// saw reports whether the witness was sent the signal too, once the program was there to get it.
func (w *witness) saw(s syscall.Signal) bool {
	bit := uint64(1) << (s - 1)
	// A scheduler signals the processes of a job one by one.
	for deadline := time.Now().Add(20 * time.Millisecond); w.pid != 0 && w.unclaimed&bit == 0 && time.Now().Before(deadline); {
		if w.pending()&bit == 0 {
			time.Sleep(time.Millisecond)
			continue
		}
		next := newWitness(w.program, w.warn)
		next.unclaimed, next.tooEarly = w.unclaimed|w.pending(), w.tooEarly
		w.close()
		*w = *next
	}
	seen := w.unclaimed&^w.tooEarly&bit != 0
	w.unclaimed, w.tooEarly = w.unclaimed&^bit, w.tooEarly&^bit
	return seen
}

func (w *witness) close() {
	_ = w.lifeline.Close()
	if w.pid != 0 {
		_ = syscall.Kill(w.pid, syscall.SIGKILL)
		_, _ = syscall.Wait4(w.pid, nil, 0, nil)
	}
}
