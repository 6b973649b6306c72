// Package preflight is the command of that name. It judges declared features
// only, and keeps the flags, exit codes and JSON that it was released with.
package preflight

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
)

//go:embed sample.yaml
var sample []byte

// Main runs the command with the arguments after the program's name, and returns its exit code.
func Main(args []string, streams cli.Streams) int {
	failed, faults := run(args, streams)
	switch {
	case len(faults) > 0 && errors.Is(faults[0], pflag.ErrHelp):
		return cli.ExitOK
	case len(faults) > 0:
		p := report.NewPrinter(streams.Err, report.Terminal{})
		for _, fault := range faults {
			p.Lines("preflight: " + fault.Error())
		}
		_ = p.Flush() // There is nowhere left to report it.
		return cli.ExitUnusable
	case failed:
		return cli.ExitErrors
	}
	return cli.ExitOK
}

func run(args []string, streams cli.Streams) (failed bool, faults []error) {
	opts, err := parseFlags(args, streams.Out)
	if err != nil {
		return false, []error{err}
	}
	reader := &input.Reader{Stdin: streams.In, RefuseKubeletSettings: opts.kubeletVersion.IsValid()}
	c := newCluster(opts, reader)
	var plan *features.NodeConfiguration
	if opts.kubeletVersion.IsValid() {
		if plan, err = c.readPlan(); err != nil {
			return false, []error{err}
		}
	}
	c.read(streams)
	for _, fault := range reader.Faults {
		faults = append(faults, fault)
	}
	if faults != nil {
		return false, faults
	}

	if opts.kubeletVersion.IsValid() {
		err = c.checkPlan(plan)
	} else {
		c.checkToday()
	}
	if err == nil {
		err = c.write(streams)
	}
	if err != nil {
		return false, []error{err}
	}
	return c.report.Count(report.Error) > 0 || opts.strict && c.report.Count(report.Warning) > 0, nil
}

func (c *cluster) read(streams cli.Streams) {
	names := c.opts.inputs
	if c.opts.sample {
		names, c.reader.Stdin = []string{"-"}, bytes.NewReader(sample)
	}
	progress := report.NewProgress(streams.Err, report.TerminalOf(streams.Err))
	c.reader.Progress = progress.Counter("Read")
	c.reader.Read(names, c.add)
	progress.Finish()
	for _, warning := range c.reader.Warnings {
		f := report.FromProblem(report.Warning, warning)
		f.Object = fmt.Sprintf("%s: document %d", warning.File, warning.Document)
		c.report.Add(f)
	}
}

// write puts JSON findings on stdout and the remarks on stderr, or all of the text on stdout.
func (c *cluster) write(streams cli.Streams) error {
	r, heading := c.report, c.opts.heading()
	r.Sort()
	r.Input = c.reader.Summary
	closing := slices.Concat(r.Notes, r.PassedOverLines(), []string{r.Total()})
	if c.opts.output == "json" {
		w, remarks := report.NewJSONWriter(streams.Out), report.NewPrinter(streams.Err, report.Terminal{})
		w.Syntax(`{"findings":`)
		report.WriteList(w, r.Findings, (*report.Finding).Brief)
		w.Syntax("}")
		remarks.Lines(slices.Concat(heading, closing)...)
		return errors.Join(w.Close(), remarks.Flush())
	}
	p := report.NewPrinter(streams.Out, report.TerminalOf(streams.Out))
	if p.Lines(heading...); len(heading) > 0 {
		p.Cells()
	}
	r.PrintFindings(p, false)
	p.Lines(closing...)
	return p.Flush()
}
