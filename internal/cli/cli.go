// Package cli is the command nodefit: its flags, and what each subcommand asks
// of the library. Package input reads for it, and package report prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

// The exit codes.
const (
	ExitOK       = 0
	ExitErrors   = 1
	ExitUnusable = 2
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

const overview = `nodefit tells whether pods will work on nodes, and if not, what has to change.
It answers as Kubernetes' own API server, scheduler and kubelet would.

It exits with 0 if it finds no error, with 1 if it finds some, and with 2 if
the input is unusable or could not be judged.`

const overviewExamples = `  # See what a report looks like
  nodefit check --sample

  # Why are pods Pending?
  nodefit check --live

  # Will this chart run on the cluster?
  helm template ./chart | nodefit check --live -`

// Main runs the command, and returns its exit code. args begins with the program's name.
func Main(ctx context.Context, args []string, streams Streams) int {
	s := &session{Streams: streams, context: ctx}
	root := &cobra.Command{Use: "nodefit", Long: overview, Example: overviewExamples, Version: versionText(), SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(s.checkCommand(), s.explainCommand(), s.kubeletCommand(), s.upgradeCommand(), s.drainCommand())
	// kubectl runs a program of this name for "kubectl nodefit".
	isPlugin := strings.HasPrefix(filepath.Base(args[0]), "kubectl-")
	if isPlugin {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nodefit"}
	}
	for _, command := range append(root.Commands(), root) {
		if command.Flags().SortFlags = false; isPlugin {
			command.Example = strings.ReplaceAll(command.Example, " nodefit ", " kubectl nodefit ")
		}
	}
	width := cmp.Or(report.TerminalOf(streams.Out).Width, 100)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages ", fmt.Sprintf("FlagUsagesWrapped %d ", width)))
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.SetArgs(append([]string{}, args[1:]...))
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	if len(args) == 1 {
		// A script that has lost its arguments must not pass.
		root.SetOut(streams.Err)
		s.exitCode = ExitUnusable
	}
	if err := root.Execute(); err != nil {
		// Only cobra's own suggestions have line breaks and tabs.
		s.complain(strings.Join(strings.Fields(err.Error()), " "))
		return ExitUnusable
	}
	return s.exitCode
}

func buildVersion() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionText() string {
	return fmt.Sprintf("%s, for Kubernetes %s to %s and kubelets from %s", buildVersion(), release.Known()[0], release.Latest(), kubeletconfig.Releases()[0])
}

// session is one run of a subcommand.
type session struct {
	Streams
	context  context.Context
	output   outputFlags
	reader   input.Reader
	report   report.Report
	progress *report.Progress
	exitCode int
}

// errFaults ends a subcommand whose reader has recorded why the input is unusable.
var errFaults = errors.New("the input is unusable")

func (s *session) complain(message string) {
	p := report.NewPrinter(s.Err, report.Terminal{})
	p.Lines("nodefit: " + message)
	_ = p.Flush() // There is nowhere left to report it.
}

// run wraps the work of a subcommand in what all of them do before and after.
func (s *session) run(command *cobra.Command, work func(args []string) error) *cobra.Command {
	s.output.register(command.Flags())
	command.RunE = func(_ *cobra.Command, args []string) error {
		ignores, err := s.output.validate()
		if err != nil {
			return err
		}
		s.progress = report.NewProgress(s.Err, report.TerminalOf(s.Err))
		s.reader.Stdin, s.reader.Exclude, s.report.ShowsAll = s.In, s.output.exclude, s.output.all
		err = work(args)
		s.progress.Finish()
		var fault *input.Problem
		switch {
		case errors.As(err, &fault):
			s.reader.Faults = append(s.reader.Faults, fault)
		case err != nil && !errors.Is(err, errFaults):
			return err
		}
		if len(s.reader.Faults) > 0 {
			return s.reportFaults()
		}
		for _, warning := range s.reader.Warnings {
			s.report.Add(report.FromProblem(report.Warning, warning))
		}
		s.report.Ignore(ignores)
		s.report.Sort()
		if s.report.Count(report.Error) > 0 || s.output.strict && s.report.Count(report.Warning) > 0 {
			s.exitCode = ExitErrors
		}
		return s.write()
	}
	return command
}

// reportFaults drops all other findings, since a part of the cluster may be missing.
func (s *session) reportFaults() error {
	s.exitCode, s.report = ExitUnusable, report.Report{}
	for _, fault := range s.reader.Faults {
		s.complain(fault.Error())
		s.report.Add(report.FromProblem(report.Error, fault))
	}
	if s.output.format == "text" {
		return nil
	}
	return s.write()
}

func (s *session) write() error {
	switch s.report.Input = s.reader.Summary; s.output.format {
	case "json":
		return s.report.WriteJSON(s.Out)
	case "sarif":
		return s.report.WriteSARIF(s.Out, buildVersion())
	case "github":
		return s.report.WriteGitHub(s.Out)
	}
	return s.report.WriteText(report.NewPrinter(s.Out, report.TerminalOf(s.Out)))
}
