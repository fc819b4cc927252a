// Apigen makes the API descriptions, and all code that follows from them. Run it from the root of the repository.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/tools/apigen/internal/headers"
	"github.com/gputrace/gputrace/tools/apigen/pack"
)

func main() {
	root := &cobra.Command{Use: "apigen", Short: "Make the API descriptions and the code that follows from them", SilenceUsage: true}
	root.AddCommand(
		command("generate", "Rewrite the generated files from each runtime's description and overlay", 0,
			func([]string) error { return regenerate() }),
		command("hsa INCLUDE_DIR ROCM_RELEASE", "Take up the headers of a ROCr release", 2,
			func(args []string) error { return takeUp(headers.HSA(args[0], args[1])) }),
		command("levelzero SOURCE_DIR", "Take up the headers in a checkout of the Level Zero loader", 1,
			func(args []string) error { return takeUp(headers.LevelZero(args[0])) }),
		command("pack DESCRIPTION", "Print the C file by which the agent puts a description into traces", 1,
			func(args []string) error { return printPacked(args[0]) }),
	)
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func command(use, short string, arguments int, run func(args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(arguments),
		RunE: func(_ *cobra.Command, args []string) error { return run(args) },
	}
}

func load(path string) (*api.API, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return api.Parse(data)
}

func printPacked(path string) error {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = pack.Description(text)
	}
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}
