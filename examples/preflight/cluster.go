package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/labels"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// cluster keeps, of all that is read, only what the checks need.
type cluster struct {
	opts   options
	fw     *framework.Framework
	report *report

	nodes map[string]*node
	// needy has the pods and templates that need a feature; plain counts the others.
	needy []needs
	plain int
}

type node struct {
	declared matching.Set
	kubelet  release.Version // zero if the node does not say
	selected bool
}

// subject names an object, and the workload that it is a pod of, if any.
type subject struct{ object, owner string }

type needs struct {
	subject
	nodeName     string
	requirements framework.Requirements
}

func newCluster(opts options, r *report) *cluster {
	return &cluster{opts: opts, fw: framework.Default(), report: r, nodes: map[string]*node{}}
}

func (c *cluster) add(o object) error {
	kind := o.GroupVersionKind().GroupKind()
	templatePath, makesPods := workload.TemplatePath(kind)
	switch {
	case o.APIVersion == "":
		// Without it, a Deployment would be passed over as an unknown kind.
		if o.Kind != "Kustomization" {
			return fmt.Errorf("the %s has no apiVersion", o.Kind)
		}
	case makesPods:
		return c.addPods(o, templatePath)
	case kind.String() == "Node":
		return c.addNode(o)
	case slices.Contains(kindsWithNodeLabels, kind.String()):
		return c.addLabelled(o)
	}
	// A slip in a kind that is read would otherwise hide the object.
	if !wellFormedKind.MatchString(o.Kind) || slices.ContainsFunc(kindsRead, func(read string) bool { return strings.EqualFold(read, kind.String()) }) {
		return fmt.Errorf("the kind %s is misspelt; write it like Pod or DaemonSet", text.Quote(o.Kind))
	}
	c.report.passOver(o.Kind)
	return nil
}

var (
	wellFormedKind = regexp.MustCompile(`^[[:alpha:]][[:alnum:]-]*$`)
	kindsRead      = slices.Concat(workload.Kinds(), kindsWithNodeLabels, []string{"Node"})
)

var kindsWithNodeLabels = []string{"PersistentVolume", "StorageClass.storage.k8s.io", "CSIStorageCapacity.storage.k8s.io", "RuntimeClass.node.k8s.io"}

func nameOf(kind string, meta *metav1.ObjectMeta) string {
	name := cmp.Or(meta.Name, meta.GenerateName, "(unnamed)")
	if meta.Namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + meta.Namespace + "/" + name
}

func (c *cluster) addNode(o object) error {
	var n corev1.Node
	if err := decode.JSON(o.data, &n); err != nil {
		return fmt.Errorf("reading a node: %w", err)
	}
	if n.Name == "" {
		return errors.New("the Node has no name")
	}
	kubelet, _ := release.Parse(n.Status.NodeInfo.KubeletVersion) // it only sharpens a remedy
	c.nodes[n.Name] = &node{
		declared: matching.NewSet(n.Status.DeclaredFeatures...),
		kubelet:  kubelet,
		selected: c.opts.selector != nil && c.opts.selector.Matches(k8slabels.Set(n.Labels)),
	}
	return nil
}

func (c *cluster) addLabelled(o object) error {
	var u unstructured.Unstructured
	if err := decode.JSON(o.data, &u.Object); err != nil {
		return err
	}
	u.SetGroupVersionKind(o.GroupVersionKind())
	name := nameOf(o.Kind, &metav1.ObjectMeta{Name: u.GetName(), Namespace: u.GetNamespace()})
	return c.addLabelFindings(subject{object: name}, labels.Scan(&u))
}

func (c *cluster) addLabelFindings(s subject, found []labels.Finding) error {
	for _, f := range found {
		reason := "DeprecatedLabel"
		switch f.Reason {
		case labels.ReasonUnreadable:
			return fmt.Errorf("%s: %s", s.object, f)
		case labels.ReasonInvalidValue:
			reason = "InvalidLabelValue"
		}
		problem, remedy, _ := strings.Cut(f.Message, "; ")
		c.report.add(finding{Severity: severityWarning, Reason: reason, Object: s.object, owner: s.owner, Path: f.Path, problem: problem, remedy: remedy})
	}
	return nil
}

func (c *cluster) addPods(o object, templatePath []string) error {
	pod, s, err := readPod(o, templatePath)
	if err != nil {
		return err
	}
	if podutil.IsFinished(&corev1.Pod{Status: corev1.PodStatus{Phase: pod.Status.Phase}}) {
		c.report.passOver("finished Pod")
		return nil
	}
	prefix := strings.Join(append(templatePath, ""), ".") // empty, or ending in a dot
	if err := c.addLabelFindings(s, labels.ScanPodSpec(pod.Spec, field.NewPath(prefix+"spec"))); err != nil {
		return err
	}

	n := needs{subject: s}
	if o.Kind == "Pod" {
		n.nodeName = pod.Spec.NodeName
	}
	if n.nodeName == "" {
		pod.Status = nil // the scheduler reads the spec alone
	}
	if n.requirements, err = c.fw.ExplainPod(pod, c.opts.release); err != nil {
		return err
	}
	for _, requirement := range n.requirements {
		for i, path := range requirement.Paths {
			requirement.Paths[i] = prefix + path
		}
	}
	if len(n.requirements) == 0 {
		c.plain++
	} else {
		c.needy = append(c.needy, n)
	}
	return nil
}

func readPod(o object, templatePath []string) (inference.PodInfo, subject, error) {
	if len(templatePath) == 0 {
		pod, err := inference.FromJSON(o.data)
		if err != nil {
			return pod, subject{}, err
		}
		s := subject{object: nameOf(o.Kind, pod.Meta)}
		if owner := metav1.GetControllerOfNoCopy(pod.Meta); owner != nil {
			s.owner = nameOf(owner.Kind, &metav1.ObjectMeta{Namespace: pod.Meta.Namespace, Name: owner.Name})
		}
		return pod, s, nil
	}

	var owner metav1.PartialObjectMetadata
	if err := decode.JSON(o.data, &owner); err != nil {
		return inference.PodInfo{}, subject{}, err
	}
	s := subject{object: nameOf(o.Kind, &owner.ObjectMeta)}
	data := o.data
	for _, key := range templatePath {
		var members map[string]json.RawMessage
		if json.Unmarshal(data, &members) != nil || members[key] == nil {
			return inference.PodInfo{}, s, fmt.Errorf("%s has no %s", s.object, strings.Join(templatePath, "."))
		}
		data = members[key]
	}
	template, err := inference.FromJSON(data)
	if err != nil {
		err = fmt.Errorf("%s: %s: %w", s.object, strings.Join(templatePath, "."), err)
	}
	return template, s, err
}
