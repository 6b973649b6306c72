// Command preflight tells which pods and workloads need a feature that their
// nodes do not declare. The command nodefit answers that and much more.
//
// See docs/command.md for its flags and its output.
package main

import (
	"os"

	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/cli/preflight"
)

func main() {
	os.Exit(preflight.Main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
