package fit

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/inference"
)

const daemonSetKind = "DaemonSet"

// CheckDaemonSet returns the nodes on which the DaemonSet's controller would
// create a pod, sorted, each with the verdict on that pod. The controller looks
// only at the node's name, labels and taints, so a No is a pod that is created
// and then stays Pending, or that its kubelet refuses. A pod that the DaemonSet
// already has on a node does not compete with its replacement.
//
// The DaemonSet may be typed or unstructured.
func (c *Cluster) CheckDaemonSet(daemonSet runtime.Object) ([]NodeVerdict, error) {
	s, err := c.snapshot()
	if err != nil {
		return nil, err
	}
	d, err := newDaemon(daemonSet)
	if err != nil {
		return nil, err
	}
	verdicts := []NodeVerdict{}
	for _, name := range s.namesOf(d.nodes(s)) {
		q, err := d.inquire(s, s.nodeNamed(name))
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, NodeVerdict{name, q.verdict(name)})
	}
	return verdicts, nil
}

// daemon is a DaemonSet, with the template that its controller submits.
type daemon struct {
	key      objectKey
	template inference.PodInfo
}

func newDaemon(obj runtime.Object) (daemon, error) {
	template, err := TemplateOf(obj)
	if err != nil {
		return daemon{}, err
	}
	controller := metav1.GetControllerOfNoCopy(template.Meta)
	if controller == nil || controller.Kind != daemonSetKind || template.Meta.Name != "" {
		return daemon{}, fmt.Errorf("%s is not a DaemonSet", describeKind(obj))
	}
	return daemon{objectKey{Namespace: template.Meta.Namespace, Name: controller.Name}, template}, nil
}

// nodes returns the nodes that get a pod. The controller decides before
// admission, so the selector and the tolerations of a RuntimeClass do not count.
func (d daemon) nodes(s *state) nodeSet {
	spec := d.template.Spec
	wanted := nodeDemandsOf(spec).nodes(s).keepOnly(s.nodesTolerated(spec.Tolerations))
	if spec.NodeName != "" {
		wanted.keepOnly(s.onlyNode(spec.NodeName))
	}
	return wanted
}

// inquire prepares the question for the daemon's pod on one node. The controller
// replaces the pod's required node affinity with the name of that node.
func (d daemon) inquire(s *state, n *node) (*inquiry, error) {
	pinned := copyPod(d.template)
	pinned.Name = d.key.Name + "-" + n.name
	pinned.Spec.Affinity = cmp.Or(pinned.Spec.Affinity, &corev1.Affinity{})
	pinned.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{n.name}},
		}}},
	}}
	for p := range n.pods.Keys() {
		if p.daemonSet == d.key.Name && p.namespace == d.key.Namespace {
			s = s.without(p.key())
		}
	}
	template := viewOf(pinned, d.template)
	template.Status = nil
	return s.inquire(template, Scheduler)
}

// addDaemonTolerations lets a daemon's pod onto a node that is cordoned, under
// pressure or out of reach, and keeps it there for good.
func addDaemonTolerations(spec *corev1.PodSpec) {
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			forever, present := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}, false
			for i := range spec.Tolerations {
				if forever.MatchToleration(&spec.Tolerations[i]) {
					spec.Tolerations[i], present = forever, true
				}
			}
			if !present {
				spec.Tolerations = append(spec.Tolerations, forever)
			}
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
}
