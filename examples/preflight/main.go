// Command preflight tells which pods and workloads need a feature that their
// nodes do not declare, today or after a change of kubelet.
//
// See docs/preflight.md for its flags, its output and its limits.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/text"
)

const (
	exitOK       = 0
	exitFindings = 1
	exitUnusable = 2
)

//go:embed sample.yaml
var sample []byte

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	failed, err := preflight(args, stdin, stdout, stderr)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return exitOK
	case err != nil:
		_, _ = fmt.Fprintln(stderr, "preflight:", text.Printable(err.Error()))
		return exitUnusable
	case failed:
		return exitFindings
	}
	return exitOK
}

func preflight(args []string, stdin io.Reader, stdout, stderr io.Writer) (failed bool, err error) {
	opts, err := parseFlags(args, stdout)
	if err != nil {
		return false, err
	}
	var r report
	var plan *features.NodeConfiguration
	if opts.kubeletVersion.IsValid() {
		if plan, err = readPlan(opts, &r); err != nil {
			return false, err
		}
	}

	c := newCluster(opts, &r)
	meter := newProgress(stderr)
	in := input{stdin: stdin, visit: func(o object) error { meter.tick(); return c.add(o) }, report: &r}
	if opts.sample {
		err = in.readStream("the sample", bytes.NewReader(sample))
	} else {
		err = in.readAll(opts.inputs)
	}
	meter.finish()
	if err != nil {
		return false, err
	}

	if !opts.kubeletVersion.IsValid() {
		c.checkToday()
	} else if err := c.checkPlan(plan); err != nil {
		return false, err
	}
	r.heading = opts.heading()
	r.sort()
	if opts.output == "json" {
		err = r.writeJSON(stdout, stderr)
	} else {
		err = r.writeText(stdout)
	}
	return r.count(severityError) > 0 || opts.strict && r.count(severityWarning) > 0, err
}
