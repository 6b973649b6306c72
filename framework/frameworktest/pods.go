package frameworktest

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/inference"
)

// The pods are JSON, because older k8s.io/api types cannot express them all.

// app returns a list of one container with these extra members.
func app(members string) string { return `"containers":[{"name":"app","image":"app"` + members + `}]` }

func podJSON(spec, status string) string {
	return `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"pod","namespace":"default"},"spec":{` + spec + `},"status":{` + status + `}}`
}

func spec(members string) string { return podJSON(app("")+","+members, "") }

func container(members string) string { return podJSON(app(","+members), "") }

var plainPod = podJSON(app(""), "")

var podsNeeding = map[string]string{
	features.CgroupNamespacesSupport:          container(`"hostCgroupNamespace":true`),
	features.CgroupOptions:                    container(`"securityContext":{"cgroupOptions":{"mountMode":"Writable"}}`),
	features.DRAExtraNodeAllocatableResources: podJSON(app(""), `"extraNodeAllocatableResources":[{"requests":{"cpu":"1"}}]`),
	features.NetworkIsolatedPods:              spec(`"podNetwork":"Isolated"`),
	features.PerPodPIDLimit:                   spec(`"resources":{"limits":{"pids":"1024"}}`),
	features.PodCertificateMLDSA: spec(`"volumes":[{"name":"identity","projected":{"sources":[` +
		`{"podCertificate":{"signerName":"example.com/signer","keyType":"MLDSA65","credentialBundlePath":"bundle.pem"}}]}}]`),
	features.RestartAllContainersOnContainerExits: container(`"restartPolicy":"Never",` +
		`"restartPolicyRules":[{"action":"RestartAllContainers","exitCodes":{"operator":"In","values":[42]}}]`),
	features.SecurityProfileOCI:               spec(`"securityContext":{"seccompProfile":{"type":"OCI"}}`),
	features.UserNamespacesHostNetworkSupport: spec(`"hostNetwork":true,"hostUsers":false`),
	features.VolumeBindMountOptions: podJSON(app(`,"volumeMounts":[{"name":"tmp","mountPath":"/tmp","bindMountOptions":["noexec"]}]`)+
		`,"volumes":[{"name":"tmp","emptyDir":{}}]`, ""),
}

// resized returns a pod with 1, then 2, in place of each %[1]d.
func resized(pod string) [2]string { return [2]string{fmt.Sprintf(pod, 1), fmt.Sprintf(pod, 2)} }

var updatesNeeding = map[string][2]string{
	features.DynamicContainers:                {plainPod, podJSON(app(`},{"name":"added","image":"app"`), "")},
	features.DynamicNodeLocalEphemeralVolumes: {plainPod, spec(`"volumes":[{"name":"added","emptyDir":{}}]`)},
	features.GuaranteedQoSPodCPUResize: resized(podJSON(
		app(`,"resources":{"requests":{"cpu":"%[1]d","memory":"1Gi"},"limits":{"cpu":"%[1]d","memory":"1Gi"}}`), `"qosClass":"Guaranteed"`)),
	features.InPlacePodLevelResourcesVerticalScaling:      resized(spec(`"resources":{"requests":{"cpu":"%[1]d"}}`)),
	features.InPlacePodVerticalScalingInitContainers:      resized(spec(`"initContainers":[{"name":"init","image":"app","resources":{"requests":{"cpu":"%[1]d"}}}]`)),
	features.InPlacePodVerticalScalingMemoryBackedVolumes: resized(spec(`"volumes":[{"name":"cache","emptyDir":{"medium":"Memory","sizeLimit":"%[1]dGi"}}]`)),
}

func fromJSON(tb testing.TB, pod string) inference.PodInfo {
	tb.Helper()
	info, err := inference.FromJSON([]byte(pod))
	must(tb, err)
	return info
}

// PlainPod returns a new pod that needs no feature.
func PlainPod(tb testing.TB) inference.PodInfo {
	tb.Helper()
	return fromJSON(tb, plainPod)
}

// PodNeeding returns a new pod that needs one built-in feature, and no other,
// in order to run.
func PodNeeding(tb testing.TB, feature string) inference.PodInfo {
	tb.Helper()
	pod, ok := podsNeeding[feature]
	if !ok {
		tb.Fatalf("frameworktest: no pod needs a built-in feature %q in order to run; if an update does, use UpdateNeeding", feature)
	}
	return fromJSON(tb, pod)
}

// UpdateNeeding returns an update that needs one built-in feature, and no
// other. Both pods are bound to the node "node", and their generations differ.
func UpdateNeeding(tb testing.TB, feature string) (oldPod, newPod inference.PodInfo) {
	tb.Helper()
	pods, ok := updatesNeeding[feature]
	if !ok {
		tb.Fatalf("frameworktest: no update needs a built-in feature %q; if a pod does, use PodNeeding", feature)
	}
	oldPod, newPod = fromJSON(tb, pods[0]), fromJSON(tb, pods[1])
	oldPod.Spec.NodeName, newPod.Spec.NodeName = "node", "node"
	oldPod.Meta.Generation, newPod.Meta.Generation = 1, 2
	return oldPod, newPod
}

func fakeAnnotation(feature string) string { return "frameworktest.nodefit/" + feature }

// FakeDescriptor returns a feature that a node declares when the gate of the
// same name is on. A [FakePod] for it needs it, and so does an update into one.
func FakeDescriptor(name string) features.Descriptor {
	key := fakeAnnotation(name)
	path := "metadata.annotations[" + key + "]"
	uses := func(pod inference.PodInfo) bool { return pod.Meta != nil && metav1.HasAnnotation(*pod.Meta, key) }
	return features.Descriptor{
		Name:       name,
		Doc:        "A feature for tests.",
		Gates:      []string{name},
		Scheduling: inference.When(path, uses),
		Update:     inference.WhenUpdate(path, func(u inference.Update) bool { return uses(u.New) && !uses(u.Old) }),
	}
}

// FakePod returns a new pod that needs the named features of [FakeDescriptor].
func FakePod(fakeFeatures ...string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "pod", Namespace: "default"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
	for _, feature := range fakeFeatures {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, fakeAnnotation(feature), "true")
	}
	return pod
}
