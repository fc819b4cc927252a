//go:build !linux || !cgo

package child

import "errors"

// ErrUnsupported is nil where programs can be traced.
var ErrUnsupported = errors.New("programs can be traced only on Linux, by a build with cgo; record there, copy the trace here, and use report, dump, export or diff")

// Ending is how a program ended.
type Ending struct{}

// Run always fails.
func Run(_, _ []string, _ string, _ func(error)) (Ending, error) { return Ending{}, ErrUnsupported }

// Imitate returns the exit status.
func (Ending) Imitate() int { return StatusOwnFailure }
