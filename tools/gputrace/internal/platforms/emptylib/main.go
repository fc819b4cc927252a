// Command emptylib writes the empty 32-bit library on its standard output.
package main

import (
	"log"
	"os"

	"github.com/gputrace/gputrace/tools/gputrace/internal/platforms"
)

func main() {
	if _, err := os.Stdout.Write(platforms.EmptyLibrary()); err != nil {
		log.Fatal(err)
	}
}
