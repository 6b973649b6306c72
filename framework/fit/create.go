package fit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/podutil"
)

// PodFrom returns the pod that the API server would store for a template, and
// whether it would accept that pod. The template is left as it is.
//
// It applies the API's defaults, such as requests from limits and host ports on
// the host's network; the namespace's LimitRanges; the RuntimeClass's overhead,
// node selector and tolerations; the tolerations for a node that is not ready
// or unreachable; and matchLabelKeys. It does not know of webhooks, service
// accounts, quotas or the cluster's own priority classes, and it drops no field
// whose feature gate is off.
//
// The verdict is No if the pod's resources are invalid or break a LimitRange, or
// if the pod contradicts its RuntimeClass. It is Unknown if that class was not
// given. The pod is returned in any case.
func (c *Cluster) PodFrom(template inference.PodInfo) (inference.PodInfo, Verdict, error) {
	s, err := c.snapshot()
	if err != nil {
		return inference.PodInfo{}, Verdict{}, err
	}
	if !template.IsValid() {
		return inference.PodInfo{}, Verdict{}, errNoPod
	}
	created, reasons := s.create(template)
	return viewOf(created, template), verdictOf(reasons), nil
}

// creation is a pod on its way through the API server.
type creation struct {
	*state
	// written is the spec as it was submitted, and pod is the result.
	written *corev1.PodSpec
	pod     *corev1.Pod
	class   *nodev1.RuntimeClass
}

// admissionCheck is a rule by which the API server may refuse a new pod.
type admissionCheck struct {
	name, doc string
	judge     func(*creation, *report)
}

var admissionChecks = []admissionCheck{validResourcesAdmission, limitRangeAdmission, runtimeClassAdmission}

func (s *state) create(template inference.PodInfo) (*corev1.Pod, []Reason) {
	template.Status = nil
	c := &creation{state: s, written: template.Spec, pod: copyPod(template)}
	c.class = s.runtimeClasses.Get(ptr.Deref(c.written.RuntimeClassName, ""))

	spec := &c.pod.Spec
	*spec = *s.accounting.DefaultResources(spec, podutil.TemplateOptions{LimitRanges: s.limitRanges.Get(c.pod.Namespace), RuntimeClass: c.class})
	workload.SetDefaults(spec)
	if priority, isSystem := systemPriorities[spec.PriorityClassName]; isSystem {
		spec.Priority = &priority
	}
	tolerateOutages(spec)
	applyScheduling(spec, c.class)
	c.mergeLabelKeys()
	c.pod.Status.Phase = corev1.PodPending
	c.pod.Status.QOSClass = s.accounting.QOSClass(c.pod)

	out := wordedReport("", APIServer)
	for _, admission := range admissionChecks {
		if out.check = admission.name; !s.skipped[admission.name] {
			admission.judge(c, out)
		}
	}
	return c.pod, out.reasons
}

// tolerateOutages lets a pod stay for five minutes on a node that is not ready
// or unreachable, unless its own tolerations speak of that.
func tolerateOutages(spec *corev1.PodSpec) {
	const fiveMinutes = 300
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return cmp.Or(t.Key, key) == key && cmp.Or(t.Effect, corev1.TaintEffectNoExecute) == corev1.TaintEffectNoExecute
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: ptr.To[int64](fiveMinutes),
			})
		}
	}
}

// mergeLabelKeys writes the pod's own values of matchLabelKeys and mismatchLabelKeys into the selectors.
func (c *creation) mergeLabelKeys() {
	merge := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		terms := slices.Clone(required)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
		for _, term := range terms {
			requireOwnValues(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn, c.pod.Labels)
			requireOwnValues(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn, c.pod.Labels)
		}
	}
	affinity := ptr.Deref(c.pod.Spec.Affinity, corev1.Affinity{})
	if a := affinity.PodAffinity; a != nil {
		merge(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		merge(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if c.spreadLabelKeys && c.spreadLabelKeysMerged {
		for _, constraint := range c.pod.Spec.TopologySpreadConstraints {
			requireOwnValues(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn, c.pod.Labels)
		}
	}
}

// requireOwnValues adds a requirement for each of the keys that the pod has. A
// nil selector matches nothing, and stays so.
func requireOwnValues(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator, own map[string]string) {
	for _, key := range keys {
		if value, has := own[key]; has && selector != nil {
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
}
