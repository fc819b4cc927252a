package sim

import (
	"testing"

	"github.com/gputrace/gputrace/testing/testenv"
)

// HSA returns each release of ROCr over the simulated AMD GPU, whose settings are in amd/driver.h.
// The test's data must have //testing/sim:hsa.
func HSA(tb testing.TB) []Runtime {
	tb.Helper()
	return []Runtime{
		installedHSA(tb, "rocr-5.2.3", "hsa_debian", "hsa_debian"),
		installedHSA(tb, "rocr-6.1.0", "hsa_conda", "hsa_conda"),
	}
}

// HIP returns Debian's HIP and ROCr over the simulated AMD GPU.
// The test's data must have //testing/sim:hip.
func HIP(tb testing.TB) Runtime {
	tb.Helper()
	return installedHSA(tb, "hip-5.2.3", "hip", "hsa_debian")
}

// Rocminfo returns the path of Debian's rocminfo, and the runtime with what that program needs to
// believe that a kernel driver is loaded. The test's data must have //testing/sim:hsa.
func Rocminfo(tb testing.TB, r Runtime) (string, Runtime) {
	tb.Helper()
	return testenv.Installed(tb, "hsa_debian").Prefix + "/bin/rocminfo",
		r.With("LD_PRELOAD=" + testenv.File(tb, "testing/sim/amd/libdriver_presence.so"))
}

// FindHSA returns whichever ROCr this machine could fetch, over the simulated AMD GPU, for a
// program that is not a test. Its data must have //testing/sim:hsa_default.
func FindHSA() (Runtime, error) {
	pkg, err := testenv.FindPackage("hsa_default")
	if err != nil {
		return Runtime{}, err
	}
	thunk, err := testenv.FindFile(thunkPath("hsa_default"))
	if err != nil {
		return Runtime{}, err
	}
	return overThunk("rocr", pkg, thunk), nil
}

func installedHSA(tb testing.TB, name, pkg, thunkOf string) Runtime {
	tb.Helper()
	return overThunk(name, testenv.Installed(tb, pkg), testenv.File(tb, thunkPath(thunkOf)))
}

func thunkPath(pkg string) string {
	return "testing/sim/amd/lib" + pkg + "_thunk.so"
}

// keepAffinity avoids a race in ROCr 6.1.0's hsa_init: if a new thread has ended before its affinity is set, the runtime
// frees that thread's arguments twice.
const keepAffinity = "HSA_OVERRIDE_CPU_AFFINITY_DEBUG=0"

// overThunk preloads the stand-in, because a runtime's RPATH would find the real thunk first.
func overThunk(name string, pkg testenv.Package, thunk string) Runtime {
	return Runtime{
		Name:   name,
		Vendor: VendorHSA,
		Env:    []string{"LD_LIBRARY_PATH=" + pkg.LibraryPath, "LD_PRELOAD=" + thunk, keepAffinity},
	}
}
