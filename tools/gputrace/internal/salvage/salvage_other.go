//go:build !linux

package salvage

import "errors"

// Await fails, as no process is traced on this system.
func Await(string) error { return errors.ErrUnsupported }

// Sweep has nothing to do on this system.
func Sweep() {}
