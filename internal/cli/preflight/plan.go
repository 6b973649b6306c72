package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
)

const defaultConfig = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

// readPlan validates the planned kubelet. It returns nil if that would not start.
func (c *cluster) readPlan() (*features.NodeConfiguration, error) {
	opts := c.opts
	config, err := c.readConfig()
	if err != nil {
		return nil, err
	}
	findings := config.Validate(opts.kubeletVersion, opts.host)
	for _, f := range findings {
		name := cmp.Or(opts.kubeletConfig, opts.configDir, "defaults")
		if f.Source.Kind == kubeletconfig.SourceDropIn {
			name = filepath.Join(opts.configDir, f.Source.Name)
		}
		c.report.Add(report.Finding{Severity: report.Severity(f.Severity), Reason: report.KubeletConfig, Object: "KubeletConfiguration/" + name, Path: f.Path, Problem: strings.TrimPrefix(f.Problem, f.Path+" "), Remedy: f.Remedy})
	}
	if findings.Err() != nil {
		return nil, nil
	}
	plan, err := config.NodeConfiguration(opts.kubeletVersion, opts.host, kubeletconfig.WithRuntime(opts.runtime))
	return &plan, err
}

func (c *cluster) readConfig() (_ *kubeletconfig.Config, err error) {
	file := &input.SettingsFile{Text: []byte(defaultConfig)}
	if c.opts.kubeletConfig != "" {
		if file, err = c.reader.ReadSettingsFile(c.opts.kubeletConfig); err != nil {
			return nil, err
		}
	}
	// The file is parsed alone first, so that an error names the right source.
	config, err := kubeletconfig.Parse(file.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.File, err)
	}
	if c.opts.configDir != "" {
		if config, err = kubeletconfig.ParseFS(file.Text, os.DirFS(c.opts.configDir)); err != nil {
			return nil, fmt.Errorf("%s: %w", c.opts.configDir, err)
		}
	}
	return config, nil
}

// checkPlan reports what the planned kubelet would take away: from the pods on
// the selected nodes, and from workloads that would lose their last node.
func (c *cluster) checkPlan(plan *features.NodeConfiguration) error {
	if plan == nil {
		c.report.Note("Kubelet %s would not start, so no pod was checked against it.", c.opts.kubeletVersion)
		return nil
	}
	declared, err := c.fw.DiscoverNodeFeatures(*plan)
	if err != nil {
		return err
	}
	c.report.Note("Kubelet %s would start, and declare %s.", plan.Version, cmp.Or(strings.Join(declared, ", "), "no feature"))

	planned, predicted := map[string]features.NodeConfiguration{}, map[string]matching.Set{}
	for name, n := range c.nodes {
		if predicted[name] = n.declared; n.selected {
			planned[name] = c.withProvenRuntime(*plan, n.declared)
			if declared, err = c.fw.DiscoverNodeFeatures(planned[name]); err != nil {
				return err
			}
			predicted[name] = matching.NewSet(declared...)
		}
	}
	if len(planned) == 0 && (len(c.nodes) > 0 || !c.opts.selector.Empty()) {
		return fmt.Errorf("--selector %s matches none of the %s that were read", c.opts.selector, text.Count(len(c.nodes), "node"))
	}
	if len(planned) > 0 {
		c.report.Note("Checked %d of %s with it, and %s.", len(planned), text.Count(len(c.nodes), "node"), text.Count(c.plain+len(c.needy), "workload"))
	}
	before := c.index(func(_ string, n *node) matching.Set { return n.declared })
	after := c.index(func(name string, _ *node) matching.Set { return predicted[name] })

	for _, n := range c.needy {
		cfg, onSelectedNode := planned[n.nodeName]
		required := n.features
		switch {
		case onSelectedNode:
			err = c.checkPlanned(n, cfg, n.nodeName, "would not declare it")
		case len(c.nodes) == 0:
			err = c.checkPlanned(n, *plan, "", "no node would declare it")
		case n.nodeName == "" && before.Count(required) > 0 && after.Count(required) == 0:
			// Every node that fits now is a selected one, and proves the same capabilities.
			err = c.checkPlanned(n, c.withProvenRuntime(*plan, required), "", "no node would be left that fits")
		case n.nodeName != "" && c.nodes[n.nodeName] == nil:
			c.report.Add(c.checkAgainstNode(n)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withProvenRuntime keeps the capabilities that a node's present features
// prove, unless a flag says otherwise.
func (c *cluster) withProvenRuntime(plan features.NodeConfiguration, declared matching.Set) features.NodeConfiguration {
	runtime := map[features.Capability]bool{}
	for name := range declared.All() {
		d, _ := c.fw.Lookup(name)
		for _, capability := range d.Runtime {
			runtime[capability] = true
		}
	}
	maps.Copy(runtime, plan.Runtime)
	plan.Runtime = runtime
	return plan
}

func (c *cluster) checkPlanned(n needs, cfg features.NodeConfiguration, nodeName, problem string) error {
	for _, f := range n.each {
		explanation, err := c.fw.ExplainNode(matching.NewSet(f.Feature), cfg)
		if err != nil {
			return err
		}
		switch {
		case explanation.DependsOnRuntime():
			f.Severity, f.Reason = report.Warning, report.MissingFeature
			f.Problem, f.Remedy = "would declare it only with the right runtime", explanation.Missing[0].Remedy()+", and say so with --runtime"
		case !explanation.IsMatch():
			f.Severity, f.Reason = report.Error, report.MissingFeature
			f.Problem, f.Remedy = fmt.Sprintf("%s with kubelet %s", problem, cfg.Version), explanation.Missing[0].Remedy()
		case c.opts.all:
			f.Problem = "would declare it"
		default:
			continue
		}
		if f.Node = nodeName; nodeName == "" && f.Severity != report.Error {
			f.Problem = "a node " + f.Problem
		}
		c.report.Add(f)
	}
	return nil
}
