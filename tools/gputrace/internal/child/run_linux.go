//go:build cgo

package child

import (
	"bufio"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrUnsupported is nil where programs can be traced.
var ErrUnsupported error

// Ending is how a program ended.
type Ending struct{ status syscall.WaitStatus }

// Run starts a program with this process's streams, and with the signal dispositions and mask that this process was
// started with, passes signals on to it, and waits for it. A program that cannot start gives a [*StartError].
// The idle program is the witness's; warn is called if that cannot start.
func Run(args, env []string, idle string, warn func(error)) (Ending, error) {
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return Ending{}, &StartError{args[0], err}
	}
	signals := make(chan os.Signal, 64)
	signal.Notify(signals, passedOn()...)
	defer signal.Stop(signals)
	blocked, ignored := inherited()
	for ; ignored != 0; ignored &= ignored - 1 {
		signal.Ignore(syscall.Signal(bits.TrailingZeros64(ignored) + 1))
	}

	// The witness comes first, as the program may be handling signals before this process runs again.
	w := newWitness(idle, warn)
	defer w.close()
	w.tooEarly = w.pending()

	// The first start of a process through os would make a trial one, to probe the kernel.
	attr := &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}}
	pid, err := start(path, args, attr, blocked)
	if errors.Is(err, unix.ENOEXEC) && isText(path) {
		pid, err = start("/bin/sh", append([]string{"/bin/sh", "--", path}, args[1:]...), attr, blocked)
	}
	if err != nil {
		return Ending{}, &StartError{args[0], err}
	}
	// The program may handle a signal that it was started ignoring. And with SIGCHLD ignored, its status would be lost.
	signal.Notify(signals, passedOn()...)
	signal.Notify(make(chan os.Signal, 1), unix.SIGCHLD)
	ended := make(chan struct{})
	go func() {
		// It is not reaped yet, so no other process can get its pid while we may still signal that.
		for errors.Is(unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
			continue
		}
		close(ended)
	}()
	for {
		select {
		case s := <-signals:
			if !w.saw(s.(syscall.Signal)) {
				_ = syscall.Kill(pid, s.(syscall.Signal)) // It may just have ended.
			}
		case <-ended:
			var e Ending
			if _, err := syscall.Wait4(pid, &e.status, 0, nil); err != nil {
				return e, fmt.Errorf("the exit status of %s is lost: %w", args[0], err)
			}
			return e, nil
		}
	}
}

// isText tells a script with no #! from a binary for another machine, as shells do.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n') // The start of a long line will do.
	return !slices.Contains(line, 0)
}

// passedOn leaves out the signals that stop a job, which stop this process with its group, and those of the runtime.
func passedOn() []os.Signal {
	signals := []os.Signal{
		unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM,
		unix.SIGCONT, unix.SIGXCPU, unix.SIGVTALRM, unix.SIGWINCH, unix.SIGIO, unix.SIGPWR,
	}
	const firstRealTime, lastRealTime = 35, 64
	for s := syscall.Signal(firstRealTime); s <= lastRealTime; s++ {
		signals = append(signals, s)
	}
	return signals
}

// restoreDefault does what os/signal cannot for the signals that the runtime turns into panics.
func restoreDefault(s syscall.Signal) {
	var action [4]uintptr // The kernel's struct sigaction, with SIG_DFL.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
}

// start starts a process with a signal mask.
func start(path string, args []string, attr *syscall.ProcAttr, mask uint64) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var wanted, own unix.Sigset_t
	wanted.Val[0] = mask
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &wanted, &own); err != nil {
		return 0, err
	}
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &own, nil) }()
	return syscall.ForkExec(path, args, attr)
}

// Imitate ends this process by the signal that ended the program, if one did. Otherwise it returns the exit status.
func (e Ending) Imitate() int {
	if !e.status.Signaled() {
		return e.status.ExitStatus()
	}
	s := e.status.Signal()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // Our core would take the place of the program's.
	restoreDefault(s)
	runtime.LockOSThread()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, new(unix.Sigset_t), nil)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), s)
	return 128 + int(s) // The first process of a container cannot be ended so.
}
