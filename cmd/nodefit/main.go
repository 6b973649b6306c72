// Command nodefit tells whether pods will work on nodes, and if not, what has to change.
//
// Run nodefit --help, or see docs/command.md.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/nodefit/nodefit/internal/cli"
)

func main() {
	// The default lets the heap grow to twice what is in use, which for the largest clusters is half a gigabyte.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(60)
	}
	os.Exit(cli.Main(context.Background(), os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
