package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	mpiLauncher = regexp.MustCompile(`^(mpiexec|mpirun|orterun|oshrun|shmemrun)(\.openmpi)?$`)
	// These name files of settings.
	openMPIFileFlags = map[string]string{
		"-am": "mca_base_param_file_prefix", "--am": "mca_base_param_file_prefix",
		"mca_base_param_files": "mca_base_param_files", "mca_param_files": "mca_param_files",
	}
)

// openMPISettings asks the Open MPI 4 that a command would run for its basic settings, wherever they were made. It
// returns none if there is no such Open MPI.
func openMPISettings(args []string) map[string]string {
	dir := findOpenMPI4(args)
	if dir == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	info := exec.CommandContext(ctx, filepath.Join(dir, "ompi_info"), "--param", "mca", "base", "--level", "9", "--parsable")
	// Loading its components would take five times as long.
	info.Env = append(info.Environ(), "OMPI_MCA_mca_base_component_disable_dlopen=1")
	for i := 1; i < len(args); i++ {
		if setting, ok := openMPIFileFlags[args[i-1]]; ok {
			info.Env = append(info.Env, "OMPI_MCA_"+setting+"="+args[i])
		}
	}
	output, _ := info.Output()
	settings := map[string]string{}
	for line := range strings.Lines(string(output)) {
		line = strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "mca:mca:base:param:")
		if name, value, ok := strings.Cut(line, ":value:"); ok {
			if strings.Contains(value, ":") { // It then adds quotes.
				value = strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
			}
			settings[name] = value
		}
	}
	return settings
}

func isMPILauncher(arg string) bool { return mpiLauncher.MatchString(filepath.Base(arg)) }

// findOpenMPI4 returns the folder of its programs, or "". A command that names no launcher may be a script that runs one.
func findOpenMPI4(args []string) string {
	const onlyBefore5 = "orterun"
	launcher := onlyBefore5
	if i := slices.IndexFunc(args, isMPILauncher); i >= 0 {
		launcher = args[i]
	}
	path, err := exec.LookPath(launcher)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if _, absent := os.Stat(filepath.Join(filepath.Dir(path), onlyBefore5)); err != nil || absent != nil {
		return ""
	}
	return filepath.Dir(path)
}
