package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

func (s *session) drainCommand() *cobra.Command {
	var cluster clusterFlags
	var selector string
	command := &cobra.Command{
		Use:   "drain (NODE... | --selector LABELS) [FILE|DIR|-]...",
		Short: "Tell where the pods of some nodes would go",
		Long: `Drain tells where the pods of some nodes could go, and which of them would have
nowhere to go or would not come back. It changes nothing, and it does not judge
PodDisruptionBudgets.

An argument that is an existing path is read, and any other names a node. Write
node/NAME for a node that has the name of a file.`,
		Example: `  nodefit drain web-1 --sample
  nodefit drain --live --selector topology.kubernetes.io/zone=b
  nodefit drain general-a general-b cluster.json`,
	}
	SingleVar(command.Flags(), &selector, "selector", "l", "drain the nodes that have these `labels`")
	cluster.register(command.Flags())
	return s.run(command, func(args []string) error {
		var names, files []string
		for _, arg := range args {
			if _, err := os.Stat(arg); err == nil || arg == "-" {
				files = append(files, arg)
			} else {
				names = append(names, strings.TrimPrefix(strings.TrimPrefix(arg, "node/"), "Node/"))
			}
		}
		switch {
		case len(names) > 0 && selector != "":
			return fmt.Errorf("%s is not a file, and --selector takes no names of nodes", text.Quote(names[0]))
		case len(names) == 0 && selector == "":
			return errors.New("name the nodes to drain, or give --selector")
		}
		w, err := s.load(&cluster, files, release.Version{})
		if err == nil {
			err = w.needNodes("drain")
		}
		if err == nil && selector != "" {
			names, err = w.selectNodes(selector)
		}
		if err != nil {
			return err
		}
		slices.Sort(names)
		return w.drain(slices.Compact(names))
	})
}

func (w *world) drain(names []string) error {
	for _, name := range names {
		if w.nodes[name] == nil {
			return fmt.Errorf("%s is neither a file nor a node of the input%s", text.Quote(name), text.DidYouMean(name, maps.Keys(w.nodes)))
		}
	}
	if len(w.pods) == 0 {
		return errors.New("drain needs the cluster's pods, and the input has none; add the output of kubectl get pods -A -o json, or use --live")
	}
	subjects, pods := map[string]Subject{}, []inference.PodInfo{}
	for _, pod := range w.pods {
		if _, isDrained := slices.BinarySearch(names, pod.node); isDrained {
			s := w.podSubject(pod.Object)
			subjects[cmp.Or(pod.Namespace, "default")+"/"+pod.Name], pods = s, append(pods, s.Pod)
		}
	}
	// The scheduler takes the highest priority first. Among equals, the largest first packs best.
	slices.SortStableFunc(pods, func(a, b inference.PodInfo) int {
		x, y := w.accounting.SpecRequests(a.Spec), w.accounting.SpecRequests(b.Spec)
		return cmp.Or(cmp.Compare(ptr.Deref(b.Spec.Priority, 0), ptr.Deref(a.Spec.Priority, 0)), y.Cpu().Cmp(*x.Cpu()), y.Memory().Cmp(*x.Memory()))
	})
	moves, err := w.cluster.Fork().Drain(names, pods)
	if err != nil {
		return err
	}
	result := drainResult{Nodes: names, Moves: []move{}, showsAll: w.output.all}
	for _, m := range moves {
		result.Moves = append(result.Moves, move{"Pod/" + m.Pod, m.From, m.Fate, m.To})
		if s, known := subjects[m.Pod]; known {
			result.Moves[len(result.Moves)-1].Object = s.Object.String()
			w.report.Add(s.moveFindings(m)...)
		}
	}
	slices.SortStableFunc(result.Moves, func(a, b move) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Object, b.Object)) })
	w.report.Result = result
	w.report.Assume(assumedDefaults)
	w.report.Note("PodDisruptionBudgets and data on the nodes were not judged. The scheduler may choose other nodes than these.")
	return nil
}

func (s Subject) moveFindings(m fit.Move) []report.Finding {
	f := s.Finding(report.Error, report.NotRecreated, "")
	if m.Survey.Total() > 0 {
		f = s.withMiss(outcomeOf(m.Survey))
	}
	switch m.Fate {
	case fit.NotRecreated:
		f.Problem, f.Remedy = "it has no controller, so nothing would bring it back", "put it in a Deployment or a Job, or create it again by hand"
	case fit.Stranded:
		f.Severity, f.Reason, f.Problem, f.Remedy = report.Error, report.Stranded, "its replacement would fit no other node", cmp.Or(f.Remedy, "add a node first")
	case fit.Undecided:
		f.Severity, f.Reason, f.Problem = report.Warning, report.Undecided, "the input does not show whether its replacement would fit another node"
	default:
		return nil
	}
	return []report.Finding{f}
}

type drainResult struct {
	Nodes    []string `json:"nodes"`
	Moves    []move   `json:"moves"`
	showsAll bool
}

type move struct {
	Object string   `json:"object"`
	From   string   `json:"from"`
	Fate   fit.Fate `json:"fate"`
	To     string   `json:"to,omitempty"`
}

var fateCells = map[fit.Fate]report.Cell{
	fit.Stranded:     {Text: "nowhere", Style: report.Red},
	fit.NotRecreated: {Text: "would not come back", Style: report.Red},
	fit.Undecided:    {Text: "undecided", Style: report.Yellow},
	fit.TiedToNode:   {Text: "goes with its node", Style: report.Faint},
	fit.Ending:       {Text: "is already ending", Style: report.Faint},
}

func (d drainResult) Print(p *report.Printer) {
	const mostMoves = 50
	var rows [][]report.Cell
	moving := 0
	for _, m := range d.Moves {
		to := fateCells[m.Fate]
		if m.Fate == fit.Moves {
			to, moving = report.Cell{Text: m.To, Style: report.Green}, moving+1
		}
		if len(rows) < mostMoves || d.showsAll {
			rows = append(rows, []report.Cell{{Text: m.Object}, {Text: m.From}, to})
		}
	}
	p.Lines(fmt.Sprintf("Draining %s would move %d of %s.", report.Some(d.Nodes, 4), moving, text.Count(len(d.Moves), "pod")), "")
	if len(rows) == 0 {
		return
	}
	if p.Table([]string{"POD", "FROM", "TO"}, rows); len(rows) < len(d.Moves) {
		p.Lines(fmt.Sprintf("and %d more; see them with --all", len(d.Moves)-len(rows)))
	}
	p.Cells()
}
