package preflight

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// cluster keeps, of all that is read, only what the checks need.
type cluster struct {
	opts   options
	fw     *framework.Framework
	reader *input.Reader
	report *report.Report

	nodes map[string]*node
	// needy has the pods and templates that need a feature; plain counts the others.
	needy []needs
	plain int
}

type node struct {
	object   *input.Object
	declared matching.Set
	kubelet  release.Version // zero if the node does not say
	selected bool
}

// needs is a pod or a template that needs features.
type needs struct {
	nodeName string
	features matching.Set
	// each has a finding for each of the features, which lacks only its verdict.
	each []report.Finding
}

func newCluster(opts options, reader *input.Reader) *cluster {
	return &cluster{opts: opts, fw: framework.Default(), reader: reader, report: &report.Report{}, nodes: map[string]*node{}}
}

func (c *cluster) add(o *input.Object) error {
	_, makesPods := workload.TemplatePath(o.GroupVersionKind().GroupKind())
	switch {
	case makesPods || o.Templates != nil:
		return c.addPods(o)
	case o.Kind == "Node":
		return c.addNode(o)
	case !slices.Contains([]string{"PersistentVolume", "StorageClass", "CSIStorageCapacity", "RuntimeClass"}, o.Kind):
		c.reader.PassOver(o.Kind)
		return nil
	}
	content, err := o.Unstructured()
	if err != nil {
		return err
	}
	findings, err := cli.LabelFindings(o, content)
	c.report.Add(findings...)
	return err
}

func (c *cluster) addNode(o *input.Object) error {
	n, err := cli.ReadNode(o)
	if err != nil {
		return err
	}
	if earlier := c.nodes[n.Name]; earlier != nil && !earlier.object.Equals(o) {
		c.report.Add(cli.DuplicateFinding(earlier.object, o))
	}
	kubelet, _ := release.Parse(n.Status.NodeInfo.KubeletVersion) // It only sharpens a remedy.
	c.nodes[n.Name] = &node{o, matching.NewSet(n.Status.DeclaredFeatures...), kubelet, c.opts.selector != nil && c.opts.selector.Matches(labels.Set(n.Labels))}
	return nil
}

func (c *cluster) addPods(o *input.Object) error {
	subjects, err := cli.SubjectsOf(o)
	if err != nil {
		return err
	}
	for _, s := range subjects {
		var n needs
		if o.Is("Pod") {
			if n.nodeName = s.Pod.Spec.NodeName; s.HasFinished() {
				c.reader.PassOver("finished Pod")
				continue
			}
		}
		if c.report.Add(s.LabelFindings()...); n.nodeName == "" {
			s.Pod.Status = nil // The scheduler reads the spec alone.
		}
		required, err := c.fw.ExplainPod(s.Pod, c.opts.release)
		if err != nil {
			return err
		}
		for _, requirement := range required {
			n.each = append(n.each, s.About(requirement, report.Info, report.NeedsFeature))
		}
		if n.features = required.Features(); len(required) == 0 {
			c.plain++
		} else {
			c.needy = append(c.needy, n)
		}
	}
	return nil
}
