package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gputrace/gputrace/common/environ"
)

// Forward has Open MPI pass all that was set in env to ranks on other nodes, wherever below the program it is started.
// MPICH, Slurm and PALS pass the whole environment unasked. Call it last. It may amend the program's arguments.
func (o *Output) Forward(env *environ.Env, args []string) {
	if o.team != nil || o.Dir == "" {
		return
	}
	names := slices.DeleteFunc(env.Changed(), func(name string) bool { return strings.Contains(name, "_MCA_") })

	// Open MPI 5 collects the variables that match a list.
	const patterns = "PMIX_MCA_pmdl_ompi_include_envars"
	env.Set(patterns, cmp.Or(env.Get(patterns), "OMPI_*,OPAL_*"))
	for _, name := range names {
		env.Append(patterns, ",", name)
	}

	// Open MPI 4 takes either a list or -x options, which may be in a file, and ends the job if it gets both.
	const list = "mca_base_env_list"
	settings := openMPISettings(args)
	users := cmp.Or(env.Get("OMPI_MCA_"+list), settings[list])
	separator := cmp.Or(env.Get("OMPI_MCA_"+list+"_delimiter"), settings[list+"_delimiter"], ";")
	more := separator + strings.Join(names, separator)
	file := filepath.Join(o.scratch(), "openmpi.conf")
	tune := slices.IndexFunc(args, func(arg string) bool { return arg == "--tune" || arg == "-tune" })
	switch i := slices.Index(args, list); {
	case i >= 0 && i+1 < len(args):
		args[i+1] += more
	case users != "":
		env.Set("OMPI_MCA_"+list, users+more)
	case !strings.ContainsAny(file, specialInPaths) && os.WriteFile(file, []byte("-x "+strings.Join(names, "\n-x ")+"\n"), 0o600) == nil:
		env.Append("OMPI_MCA_mca_base_envar_file_prefix", ",", file)
		// The flag takes the variable's place. Other programs have flags of that name.
		if tune > 0 && tune+1 < len(args) && len(settings) > 0 && slices.ContainsFunc(args[:tune], isMPILauncher) {
			args[tune+1] += "," + file
		}
	case tune < 0:
		// This is where it keeps what such files say, so it would take the place of the user's own.
		env.Set("OMPI_MCA_"+list+"_internal", strings.Join(names, ";"))
	}
}

// At these Open MPI splits the path of a file, or a remote shell changes it.
const specialInPaths = ",:\"$`\\"
