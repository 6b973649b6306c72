package cli

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

//go:embed sample.yaml
var sample []byte

// inventory is the objects that were read, each once.
type inventory struct {
	objects []*input.Object
	// positions has the place in objects of the last object of each name.
	positions map[string]int
	nodes     map[string]*node
	// shelf has the JSON of the pods.
	shelf *input.Shelf
}

// node is a Node, with what is asked of it for each of its pods.
type node struct {
	*corev1.Node
	object   *input.Object
	declared matching.Set
	// kubelet is zero if the Node does not say.
	kubelet release.Version
}

func newNode(typed *corev1.Node, object *input.Object) *node {
	kubelet, _ := release.Parse(typed.Status.NodeInfo.KubeletVersion)
	return &node{typed, object, matching.NewSet(typed.Status.DeclaredFeatures...), kubelet}
}

// ReadNode decodes a Node.
func ReadNode(o *input.Object) (*corev1.Node, error) {
	var typed corev1.Node
	if err := decode.JSON(o.JSON, &typed); err != nil {
		return nil, err
	}
	if typed.Name == "" {
		return nil, errors.New("it has no metadata.name")
	}
	return &typed, nil
}

// read reads all of the input. It also returns the version of a live cluster.
func (s *session) read(flags *clusterFlags, names []string) (_ *inventory, liveVersion string, err error) {
	switch names = slices.Concat(names, flags.files); {
	case !flags.live && flags.kubeContext+flags.kubeconfig != "":
		return nil, "", errors.New("--context and --kubeconfig need --live; without that flag no cluster is contacted")
	case flags.sample && (flags.live || len(names) > 0):
		return nil, "", errors.New("--sample takes no files, and no --live")
	case flags.sample:
		names, s.reader.Stdin, s.reader.StdinName = []string{"-"}, bytes.NewReader(sample), "sample.yaml"
	case flags.live:
		s.reader.Live = &input.Cluster{Context: s.context, KubeContext: flags.kubeContext, Config: flags.kubeconfig, Stderr: s.Err}
		if !slices.Contains(names, "-") {
			s.reader.Live.Stdin = s.In
		}
		if liveVersion, err = s.reader.Live.Version(); err != nil {
			return nil, "", fmt.Errorf("asking for the cluster's version: %w", err)
		}
		s.report.Note("Custom resources were not listed in the live cluster; their pods were.")
	case len(names) == 0:
		return nil, "", errors.New("name a file, a directory or - to read, or use --live or --sample")
	}
	found := &inventory{positions: map[string]int{}, nodes: map[string]*node{}, shelf: &input.Shelf{}}
	s.reader.Progress = s.progress.Counter("Read")
	s.reader.Read(names, func(o *input.Object) error {
		if o.Is("Node") {
			typed, err := ReadNode(o)
			if err != nil {
				return err
			}
			found.nodes[typed.Name] = newNode(typed, o)
		}
		s.report.Add(found.add(o)...)
		return nil
	})
	if len(s.reader.Faults) > 0 {
		return nil, "", errFaults
	}
	found.objects, found.positions = slices.DeleteFunc(found.objects, func(o *input.Object) bool { return o == nil }), nil
	return found, liveVersion, nil
}

// add keeps one object of each name. Only manifests of workloads may share a name, as those of two overlays do.
func (found *inventory) add(o *input.Object) (warnings []report.Finding) {
	key := o.GroupVersionKind().Group + "/" + o.String()
	if i, isRepeated := found.positions[key]; isRepeated {
		earlier := found.shelf.Get(found.objects[i])
		switch _, makesPods := workload.TemplatePath(o.GroupVersionKind().GroupKind()); {
		case o.JSON.At("metadata", "name") == nil:
		case earlier.Equals(o):
			return nil
		case (makesPods || o.Templates != nil) && (!o.IsStored() || !earlier.IsStored()):
		default:
			found.objects[i], warnings = nil, []report.Finding{DuplicateFinding(earlier, o)}
		}
	}
	if o.Is("Pod") {
		found.shelf.Put(o)
	}
	found.positions[key], found.objects = len(found.objects), append(found.objects, o)
	return warnings
}

// DuplicateFinding is the warning for an object that differs from an earlier one of its name.
func DuplicateFinding(earlier, o *input.Object) report.Finding {
	return report.Finding{Severity: report.Warning, Reason: report.DuplicateObject, Object: o.String(), File: o.File, Line: o.Line,
		Problem: "it differs from the object of the same name in " + earlier.Place() + ", and the one in " + o.Place() + " was used", Remedy: "give only one of them"}
}

// chooseRelease finds the control plane's release, and records what was assumed about it.
// planned is the kubelet version of an upgrade, or zero.
func (s *session) chooseRelease(flags *clusterFlags, found *inventory, liveVersion string, planned release.Version) (v release.Version, err error) {
	newest, origin := planned, "that of the new kubelet"
	for _, n := range found.nodes {
		if n.kubelet.IsValid() && (!newest.IsValid() || n.kubelet.Compare(newest) > 0) {
			newest, origin = n.kubelet, "that of the newest kubelet"
		}
	}
	if !newest.IsValid() {
		newest, origin = release.Latest(), "the latest known"
	}
	switch {
	case flags.release != "":
		v, err = release.Parse(flags.release)
	case liveVersion != "":
		v, err = release.Parse(liveVersion)
	default:
		v = newest
		s.report.Assume("Assumed release %s, %s; set --release.", v, origin)
	}
	if err != nil {
		return v, fmt.Errorf("--release: %w", err)
	}
	if s.report.Release = v.String(); !v.IsKnown() {
		s.report.Assume("Release %s is not among those that this program knows, so the rules of %s were used.", v, v.Nearest())
	}
	return v, nil
}
