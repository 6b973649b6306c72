package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func (s *session) kubeletCommand() *cobra.Command {
	var flags kubeletFlags
	var machine, architecture string
	var named []string
	command := &cobra.Command{
		Use:   "kubelet --kubelet-version VERSION [FILE|DIR|-]... [-- KUBELET FLAGS]",
		Short: "Tell whether a kubelet would start, and what Node it would register",
		Long: `Kubelet finds the kubelet settings in each file, and judges them for each pool of
nodes. It reads a KubeletConfiguration, a node's /configz, a systemd unit, a
command line, and the files of kubeadm, kind, Cluster API, nodeadm, Karpenter,
eksctl, Talos, k3s, RKE2 and OpenShift.

An installer's file has only a part of the settings. Give the rest with --base,
or else what depends on the rest is a warning, and no Node is predicted.`,
		Example: `  nodefit kubelet --kubelet-version 1.37 config.yaml --machine cpu=4,memory=15Gi
  nodefit kubelet --kubelet-version 1.38 config.yaml -- --node-labels=pool=web --max-pods=50

  # An installer's file, over the settings of one of its nodes
  kubectl get --raw /api/v1/nodes/NAME/proxy/configz > base.json
  nodefit kubelet --kubelet-version 1.38 --base base.json ec2nodeclass.yaml`,
	}
	flags.register(command.Flags())
	SingleVar(command.Flags(), &machine, "machine", "", "predict the Node for a machine of this `capacity`, such as cpu=4,memory=15Gi")
	SingleVar(command.Flags(), &architecture, "arch", "", "the machine's `architecture`; without it, amd64")
	command.Flags().StringArrayVarP(&named, "filename", "f", nil, "a `file`, a directory or - to read, as if it were an argument")
	return s.run(command, func(args []string) error {
		v, host, files, err := flags.parse(command.Flags(), args)
		if err != nil {
			return err
		}
		capacity, err := parseMachine(machine)
		if err != nil {
			return err
		}
		all, err := s.readSettings(&flags, slices.Concat(files, named))
		if err != nil {
			return err
		}
		host = append(host, kubeletconfig.OnMachine(capacity), kubeletconfig.OnArchitecture(cmp.Or(architecture, "amd64")))
		result := kubeletResult{KubeletVersion: v}
		for _, each := range all {
			pool, err := s.judgePool(each, v, host, capacity != nil)
			if err != nil {
				return err
			}
			result.Pools = append(result.Pools, pool)
		}
		if s.report.Result = result; flags.host == "" {
			s.report.Assume("Assumed a Linux host with cgroup v2; set --host.")
		}
		s.report.Note("The host's files, sockets and cgroups were not looked at.")
		return nil
	})
}

func parseMachine(written string) (corev1.ResourceList, error) {
	if written == "" {
		return nil, nil
	}
	capacity := corev1.ResourceList{}
	for entry := range strings.SplitSeq(written, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(entry), "=")
		amount, err := decode.Quantity(value)
		if err != nil {
			return nil, fmt.Errorf("--machine: %s: %w; write it like cpu=4,memory=15Gi", text.Quote(name), err)
		}
		capacity[corev1.ResourceName(name)] = amount
	}
	if capacity.Cpu().Sign() <= 0 || capacity.Memory().Sign() <= 0 {
		return nil, errors.New("--machine needs both cpu and memory, like cpu=4,memory=15Gi")
	}
	return capacity, nil
}

// readSettings returns the settings of each pool in the files, or with no file those of the flags.
func (s *session) readSettings(flags *kubeletFlags, files []string) (all []settings, err error) {
	base, err := s.readBase(flags)
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0 && len(flags.args) == 0 && base == nil:
		return nil, errors.New("name a file, a directory or - to read, or give the kubelet's flags after --")
	case len(files) == 0 && base == nil && flags.configDir == "":
		only := settings{args: flags.args}
		only.pool.Name, only.pool.Format = "flags", "command line"
		only.Config, err = kubeletconfig.FromFlags(flags.args...)
		return []settings{only}, err
	}
	pools := s.reader.ReadPools(files)
	if len(s.reader.Faults) > 0 {
		return nil, errFaults
	}
	if len(files) == 0 {
		pools = []input.Pool{{SettingsFile: base}}
	}
	if len(pools) == 0 {
		return nil, errors.New("every file was excluded, so there is nothing to judge")
	}
	for _, pool := range pools {
		each, err := flags.settingsOf(pool, base)
		if err != nil {
			return nil, err
		}
		all = append(all, each)
	}
	return all, nil
}

type kubeletResult struct {
	KubeletVersion release.Version `json:"kubeletVersion"`
	Pools          []poolResult    `json:"pools"`
}

type poolResult struct {
	Object string `json:"object"`
	File   string `json:"file"`
	Format string `json:"format"`
	// Starts is Unknown for partial settings in which no error was found.
	Starts fit.Answer   `json:"starts"`
	Node   *corev1.Node `json:"node,omitempty"`
}

func (s *session) judgePool(each settings, v release.Version, host []kubeletconfig.Option, hasMachine bool) (pool poolResult, err error) {
	if pool = (poolResult{Object: each.name(), Format: each.pool.Format, Starts: fit.Yes}); each.pool.SettingsFile != nil {
		pool.File = each.pool.File
	}
	findings, starts := each.validate(v, host)
	switch s.report.Add(findings...); {
	case !starts:
		pool.Starts = fit.No
	case each.IsPartial():
		pool.Starts = fit.Unknown
		s.report.Add(each.partialFinding("whether it starts, and its Node, also depend on the rest"))
	case hasMachine:
		if pool.Node, err = kubelet.Predict(nil, each.Config, v, host...); err == nil {
			pool.Node.APIVersion, pool.Node.Kind = "v1", "Node"
		}
	}
	return pool, err
}

func (s settings) partialFinding(consequence string) report.Finding {
	f := report.Finding{Severity: report.Warning, Reason: report.PartialSettings, Object: s.name(), Group: string(report.PartialSettings),
		Problem: "these are only a part of the kubelet's settings, so " + consequence,
		Remedy:  "give the rest with --base, such as the output of kubectl get --raw /api/v1/nodes/NAME/proxy/configz"}
	if s.pool.SettingsFile != nil {
		f.File = s.pool.File
	}
	return f
}

var startWords = map[fit.Answer]string{fit.Yes: "would start", fit.No: "would not start", fit.Unknown: "has no error in the settings that were given"}

func (r kubeletResult) Print(p *report.Printer) {
	for _, pool := range r.Pools {
		p.Cells(report.Cell{Text: pool.Object, Style: report.Bold}, report.Cell{Text: fmt.Sprintf(": kubelet %s ", r.KubeletVersion)},
			report.Cell{Text: startWords[pool.Starts], Style: answerStyles[pool.Starts]}, report.Cell{Text: "."})
		if pool.Node != nil {
			printNode(p, pool.Node)
		}
	}
	p.Cells()
}

func printNode(p *report.Printer, node *corev1.Node) {
	var rows [][]report.Cell
	for _, name := range slices.Sorted(maps.Keys(node.Status.Capacity)) {
		capacity, allocatable := node.Status.Capacity[name], node.Status.Allocatable[name]
		rows = append(rows, []report.Cell{{Text: "  " + string(name)}, {Text: capacity.String()}, {Text: allocatable.String()}})
	}
	p.Table([]string{"  RESOURCE", "CAPACITY", "ALLOCATABLE"}, rows)
	var labels, taints []string
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		labels = append(labels, key+"="+node.Labels[key])
	}
	for _, taint := range node.Spec.Taints {
		taints = append(taints, taint.ToString())
	}
	p.Detail("labels", strings.Join(labels, ", "))
	p.Detail("taints", cmp.Or(strings.Join(taints, ", "), "none"))
	p.Detail("features", cmp.Or(strings.Join(node.Status.DeclaredFeatures, ", "), "none"))
}
