package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/controller/daemon"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

// undefaulted has every field of a pod that gets a default.
const undefaulted = `
container:
  env:
  - {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  - {name: B, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: k}}}
  livenessProbe: {httpGet: {port: 80}}
  readinessProbe: {grpc: {port: 80}, periodSeconds: 3}
  startupProbe: {exec: {command: [x]}}
  lifecycle: {postStart: {httpGet: {port: 80}}, preStop: {httpGet: {port: 80, path: /stop}}}
volumes:
- {name: bare}
- {name: a, configMap: {name: c}}
- {name: b, secret: {secretName: s, defaultMode: 256}}
- {name: c, secret: {secretName: s}}
- {name: d, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}
- {name: e, projected: {sources: [{serviceAccountToken: {path: t}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}}
- {name: f, hostPath: {path: /}}
- {name: g, image: {reference: example.com/data}}
- {name: h, ephemeral: {volumeClaimTemplate: {spec: {}}}}
- {name: i, iscsi: {iqn: i, targetPortal: p, lun: 0}}
- {name: j, rbd: {monitors: [m], image: i}}
- {name: k, azureDisk: {diskName: d, diskURI: u}}
- {name: l, scaleIO: {gateway: g, system: s, secretRef: {name: s}}}
`

func (d dice) plausibleAmounts() object {
	list := object{}
	d.maybe(2, list, "cpu", func() any { return pick(d, "0", "0.0001", "100m", "500m", "1", "1", "2") })
	d.maybe(2, list, "memory", func() any { return pick(d, "128Mi", "1Gi", "1Gi", "2Gi") })
	d.maybe(15, list, "hugepages-2Mi", func() any { return pick(d, "2Mi", "2Mi", "4Mi", "3Mi") })
	d.maybe(25, list, pick(d, "example.com/gpu", "ephemeral-storage", "pids", "swap", "gpu"), func() any { return pick(d, "1", "1", "512", "1.5", "-1") })
	return list
}

func (d dice) plausibleResources() object {
	resources := object{}
	d.maybe(2, resources, "requests", func() any { return d.plausibleAmounts() })
	d.maybe(2, resources, "limits", func() any { return d.plausibleAmounts() })
	return resources
}

func (d dice) template(t *testing.T) *corev1.PodTemplateSpec {
	t.Helper()
	pod, spec := d.basePod("")
	d.constrain(spec)
	delete(spec, "overhead")
	delete(spec, "priority")
	withKeys := func(int) any {
		term := d.affinityTerm(0).(object)
		d.maybe(2, term, pick(d, "matchLabelKeys", "mismatchLabelKeys"), func() any { return []string{"version"} })
		return term
	}
	spec["affinity"].(object)[pick(d, "podAffinity", "podAntiAffinity")] = object{
		required: d.list(1, withKeys),
		"preferredDuringSchedulingIgnoredDuringExecution": d.list(1, func(int) any { return object{"weight": 1, "podAffinityTerm": withKeys(0)} }),
	}
	spec["topologySpreadConstraints"], spec["hostNetwork"] = d.list(1, d.spreadConstraint), d.oneIn(4)
	for _, c := range slices.Concat(spec["containers"].([]any), spec["initContainers"].([]any)) {
		c.(object)["resources"] = d.plausibleResources()
		c.(object)["image"] = pick(d, "app", "app:1", "app:latest", "example.com:5000/app", "app@sha256:"+strings.Repeat("a", 64), "")
	}
	spec["resources"] = pick[any](d, nil, nil, d.plausibleResources())
	d.maybe(3, spec, "runtimeClassName", func() any { return "boxed" })
	d.maybe(25, spec, "overhead", func() any { return object{"cpu": pick(d, "250m", "1")} })
	d.maybe(10, spec, "terminationGracePeriodSeconds", func() any { return pick(d, -5, 0, 60) })
	d.maybe(10, spec, pick(d, "serviceAccount", "serviceAccountName"), func() any { return "robot" })
	if d.oneIn(20) {
		var extra struct {
			Container object
			Volumes   []any
		}
		require.NoError(t, yaml.Unmarshal([]byte(undefaulted), &extra))
		maps.Copy(spec["containers"].([]any)[0].(object), extra.Container)
		spec["volumes"] = extra.Volumes
	}
	template := as[corev1.PodTemplateSpec](pod)
	template.Namespace = "default"
	return template
}

// admissionChain returns the plugins that change or refuse a new pod's scheduling fields, in the API server's order.
func admissionChain(t *testing.T, limitRange *corev1.LimitRange, class *nodev1.RuntimeClass) apiadmission.Interface {
	t.Helper()
	client := fake.NewClientset()
	factory := informers.NewSharedInformerFactory(client, 0)
	limits, err := limitranger.NewLimitRanger(nil)
	require.NoError(t, err)
	classes := runtimeclass.NewRuntimeClass()
	limits.SetExternalKubeClientSet(client)
	limits.SetExternalKubeInformerFactory(factory)
	classes.SetExternalKubeClientSet(client)
	classes.SetExternalKubeInformerFactory(factory)
	limits.SetReadyFunc(func() bool { return true })
	classes.SetReadyFunc(func() bool { return true })

	limitRange = limitRange.DeepCopy()
	coreconversion.SetObjectDefaults_LimitRange(limitRange)
	require.NoError(t, factory.Core().V1().LimitRanges().Informer().GetIndexer().Add(limitRange))
	require.NoError(t, factory.Node().V1().RuntimeClasses().Informer().GetIndexer().Add(class.DeepCopy()))
	tolerations := defaulttolerationseconds.NewDefaultTolerationSeconds()
	tolerations.InspectFeatureGates(defaultGates)
	return apiadmission.NewChainHandler(limits, tolerations, classes)
}

// realCreation returns the stored pod, or nil if a plugin refuses to change it, and the checks that refuse it.
func realCreation(t *testing.T, chain apiadmission.Interface, template *corev1.PodTemplateSpec) (*corev1.Pod, sets.Set[string]) {
	t.Helper()
	submitted := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
	coreconversion.SetObjectDefaults_Pod(submitted)
	pod, refusing := internalPod(t, submitted), sets.Set[string]{}
	attributes := apiadmission.NewAttributesRecord(pod, nil, core.Kind("Pod").WithVersion("v1"), pod.Namespace, pod.Name,
		core.Resource("pods").WithVersion("v1"), "", apiadmission.Create, &metav1.CreateOptions{}, false, nil)
	if chain.(apiadmission.MutationInterface).Admit(t.Context(), attributes, nil) != nil {
		return nil, refusing.Insert("RuntimeClass")
	}
	podregistry.Strategy.PrepareForCreate(t.Context(), pod)
	for _, err := range podregistry.Strategy.Validate(t.Context(), pod) {
		if strings.Contains(err.Field, ".resources") && !strings.Contains(err.Field, "volumes") {
			refusing.Insert("ValidResources")
		}
	}
	if err := chain.(apiadmission.ValidationInterface).Validate(t.Context(), attributes, nil); err != nil {
		refusing.Insert(map[bool]string{true: "RuntimeClass", false: "LimitRanger"}[strings.Contains(err.Error(), "RuntimeClass")])
	}
	created := &corev1.Pod{}
	require.NoError(t, coreconversion.Convert_core_Pod_To_v1_Pod(pod, created, nil))
	// We give no default to a field that is newer than k8s.io/api v0.35.
	return as[corev1.Pod](json.RawMessage(bytes.ReplaceAll(toJSON(created), []byte(`,"protocol":"HTTP1"`), nil))), refusing
}

func TestTemplatesAgree(t *testing.T) {
	defer resetGates()
	d := newDice(24)
	accepted, refusals := 0, map[string]int{}
	for range 500 {
		overrides, gate := d.validGates("PodLevelResources", "PodLevelResourcesFixDefaulting", "PodLevelResourcesFixKubeletQOSClass",
			"MatchLabelKeysInPodTopologySpreadSelectorMerge", "PerPodPIDLimit", "WorkloadControlledSwap")
		limitRange := stored(newObject("v1", "LimitRange", "default", "limits", object{"spec": object{"limits": d.list(2, func(int) any {
			item := object{"type": pick(d, "Container", "Container", "Pod")}
			d.maybe(4, item, "min", func() any { return object{"cpu": "100m"} })
			d.maybe(4, item, "max", func() any { return pick(d, object{"cpu": "2"}, object{"memory": "1Gi"}) })
			d.maybe(6, item, "maxLimitRequestRatio", func() any { return object{"cpu": pick(d, "2", "1.5")} })
			if item["type"] == "Container" {
				d.maybe(3, item, "default", func() any { return object{"cpu": "1", "memory": "1Gi"} })
				d.maybe(3, item, "defaultRequest", func() any { return object{"cpu": "500m"} })
			}
			return item
		})}})).(*corev1.LimitRange)
		class := stored(newObject("node.k8s.io/v1", "RuntimeClass", "", "boxed", object{
			"handler":    "boxed",
			"overhead":   pick[any](d, nil, object{"podFixed": object{"cpu": "250m"}}),
			"scheduling": pick[any](d, nil, object{"nodeSelector": pick[any](d, nil, object{"pool": "gpu", "boxed": "yes"}), "tolerations": d.list(3, d.toleration)}),
		})).(*nodev1.RuntimeClass)
		chain := admissionChain(t, limitRange, class)
		cluster, err := fit.NewCluster(fit.Options{Release: target, Gates: release.Adapt(gate)})
		require.NoError(t, err)
		require.NoError(t, errors.Join(cluster.Upsert(limitRange), cluster.Upsert(class)))

		for range 100 {
			template := d.template(t)
			if !isOn(gate, "PodLevelResources") {
				template.Spec.Resources = nil // The API server drops a field whose gate is off, and we do not.
			}
			before := template.DeepCopy()
			pod, verdict, err := cluster.PodFrom(inference.FromTemplate(template))
			require.NoError(t, err)
			want, theirs := realCreation(t, chain, before)
			ours := checksAnswering(verdict, fit.APIServer, fit.No)
			// The chain stops at the first plugin that refuses.
			agrees := ours.IsSuperset(theirs) && (want == nil || theirs.Has("LimitRanger") && ours.Clone().Delete("RuntimeClass").Equal(theirs) || ours.Equal(theirs))
			if theirs.Len() == 0 {
				agrees = agrees && equality.Semantic.DeepEqual(want.Spec, *pod.Spec) && want.Status.QOSClass == pod.Status.QOSClass
				accepted++
			}
			if !agrees || !equality.Semantic.DeepEqual(before, template) {
				t.Fatalf("with %v the API server says %v\nours: %v\n-theirs +ours: %s\ninput: %s", overrides, sets.List(theirs), verdict,
					gocmp.Diff(as[object](ptr.Deref(want, corev1.Pod{}).Spec), as[object](pod.Spec)), saved(t, []any{before, limitRange, class}))
			}
			for name := range theirs {
				refusals[name]++
			}
		}
	}
	t.Logf("of 50000 templates %d were accepted; refusals: %v", accepted, refusals)
	require.Greater(t, accepted, 10000)
	for _, check := range fit.Checks() {
		require.True(t, check.By != fit.APIServer || check.ResizeOnly || refusals[check.Name] > 100, check.Name)
	}
}

func TestDaemonSetNodesAgree(t *testing.T) {
	defer resetGates()
	d := newDice(25)
	chosen := 0
	for range 100 {
		_, gate := d.validGates("TaintTolerationComparisonOperators")
		objects := storedAll(d.world())
		cluster := d.clusterOf(t, release.Adapt(gate), objects)
		for range 50 {
			daemonSet := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Name: "agent"}, Spec: appsv1.DaemonSetSpec{Template: *d.template(t)}}
			var want, got []string
			for _, obj := range objects {
				if node, isNode := obj.(*corev1.Node); isNode {
					if runs, _ := invoke(daemon.NodeShouldRunDaemonPod, node, daemonSet.DeepCopy()); runs.(bool) {
						want = append(want, node.Name)
					}
				}
			}
			verdicts, err := cluster.CheckDaemonSet(daemonSet)
			require.NoError(t, err)
			for _, verdict := range verdicts {
				got = append(got, verdict.Node)
			}
			require.Equal(t, want, got, "%s", toJSON(daemonSet))
			chosen += len(got)

			template, err := fit.TemplateOf(daemonSet)
			require.NoError(t, err)
			require.Equal(t, daemonutil.CreatePodTemplate(daemonSet.Spec.Template, nil, "").Spec.Tolerations, template.Spec.Tolerations)
		}
	}
	require.InDelta(t, 25_000, chosen, 15_000, "of 50000 pairs")
}
