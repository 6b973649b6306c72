package inference_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

var target = release.MustParse("1.37")

func parse(t *testing.T, pod string) inference.PodInfo {
	t.Helper()
	info, err := inference.FromJSON([]byte(pod))
	require.NoError(t, err)
	return info
}

func TestPodRules(t *testing.T) {
	pod := parse(t, `{"spec": {
		"hostname": "h", "hostUsers": false, "future": {"mode": "On", "none": null, "empty": []},
		"containers": [{"image": "x"}, {"ports": [{}, {"hostPort": 80}], "volumeMounts": [{}, {"readOnly": true, "fut\u0075re": 1}]}],
		"initContainers": [{"image": "x"}, {"image": "x", "restartPolicy": "Always", "future": false}],
		"ephemeralContainers": [{"image": "x", "securityContext": {"runAsUser": 0}}]
	}, "status": {"future": [1]}}`)
	isX := func(c *corev1.Container) bool { return c.Image == "x" }
	yes, no := inference.SpecField("hostname"), inference.SpecField("subdomain")
	for i, tc := range []struct {
		rule inference.PodRule
		want string
	}{
		{inference.PodRule{}, ""},
		{inference.When("spec", nil), ""},
		{inference.Containers(inference.AllContainers, "image", isX),
			"spec.containers[0].image spec.initContainers[0].image spec.initContainers[1].image spec.ephemeralContainers[0].image"},
		{inference.Containers(inference.Sidecars, "", isX), "spec.initContainers[1]"},
		{inference.Containers(inference.OneOffInitContainers, "", isX), "spec.initContainers[0]"},
		{inference.ContainerItems(inference.AllContainers, "ports", func(c *corev1.Container) []corev1.ContainerPort { return c.Ports },
			"hostPort", func(p *corev1.ContainerPort) bool { return p.HostPort > 0 }), "spec.containers[1].ports[1].hostPort"},
		{inference.SpecField("hostUsers"), "spec.hostUsers"},
		{inference.SpecField("hostname", "other"), ""},
		{inference.SpecField("securityContext.runAsUser"), ""},
		{inference.SpecField("future.mode", "On"), "spec.future.mode"},
		{inference.SpecField("future.mode", "Off"), ""},
		{inference.SpecField("future.none"), ""},
		{inference.SpecField("future.empty"), ""},
		{inference.SpecField("hostname.too.deep"), ""},
		{inference.SpecField(""), ""},
		{inference.StatusField("future"), "status.future"},
		{inference.ContainerField(inference.AllContainers, "future"), "spec.initContainers[1].future"},
		{inference.ContainerField(inference.AllContainers, "securityContext.runAsUser"), "spec.ephemeralContainers[0].securityContext.runAsUser"},
		{inference.MountField(inference.AllContainers, "readOnly"), "spec.containers[1].volumeMounts[1].readOnly"},
		{inference.MountField(inference.AllContainers, "future"), "spec.containers[1].volumeMounts[1].future"},
		{inference.AnyOf(no, inference.PodRule{}, yes, inference.SpecField("hostUsers")), "spec.hostname spec.hostUsers"},
		{inference.AnyOf(inference.AllOf(yes, no), yes), "spec.hostname"},
		{inference.AllOf(yes, inference.SpecField("hostUsers")), "spec.hostname spec.hostUsers"},
		{inference.AllOf[inference.PodInfo](), ""},
		{yes.Within(target, target), "spec.hostname"},
		{yes.Within(release.MustParse("1.38"), release.Version{}), ""},
		{inference.Func(func(_ inference.PodInfo, v release.Version) []string { return []string{v.String()} }), "1.37"},
	} {
		assert.Equal(t, tc.want, strings.Join(tc.rule.Paths(pod, target), " "), "rule %d", i)
		assert.Equal(t, tc.want != "", tc.rule.Matches(pod, target), "rule %d", i)
		assert.False(t, tc.rule.Matches(inference.FromPod(nil), target))
		assert.Nil(t, tc.rule.Paths(inference.FromTemplate(nil), target))
	}
	assert.False(t, yes.NeedsJSON())
	assert.True(t, inference.AllOf(yes, inference.SpecField("future")).NeedsJSON())
}

func TestChangesPairByName(t *testing.T) {
	rule := inference.ContainerChanges(inference.AllContainers, "image", func(before, after *corev1.Container) bool { return before.Image != after.Image })
	for _, n := range []int{3, 100} {
		oldPod := fixture.PodOf(n)
		oldPod.Spec.EphemeralContainers = make([]corev1.EphemeralContainer, 1)
		newPod := oldPod.DeepCopy()
		newPod.Spec.Containers[0].Image, newPod.Spec.EphemeralContainers[0].Image = "new", "new"
		newPod.Spec.Containers[1] = corev1.Container{Name: "added"}
		slices.Reverse(newPod.Spec.Containers)
		newPod.Spec.InitContainers = newPod.Spec.InitContainers[1:]
		assert.Equal(t, []string{fmt.Sprintf("spec.containers[%d].image", n-1), "spec.ephemeralContainers[0].image"},
			rule.Paths(inference.Update{Old: inference.FromPod(oldPod), New: inference.FromPod(newPod)}, target))
	}
}

func TestEqualResources(t *testing.T) {
	requests := func(pairs ...string) *corev1.ResourceRequirements {
		return &corev1.ResourceRequirements{Requests: fixture.Amounts(pairs...)}
	}
	exact := requests("cpu", "1", "memory", "1536Mi")
	assert.True(t, inference.EqualResources(exact, requests("cpu", "1000m", "memory", "1.5Gi")))
	assert.Equal(t, requests("cpu", "1", "memory", "1536Mi"), exact, "comparing changed a quantity")
	assert.True(t, inference.EqualResources(requests(), &corev1.ResourceRequirements{}))
	assert.False(t, inference.EqualResources(requests("cpu", "0"), requests("memory", "0")))
	assert.False(t, inference.EqualResources(requests("cpu", "1", "gpu", "1"), requests("cpu", "1", "gpu", "2")))
	assert.False(t, inference.EqualResources(nil, requests()))
}

func TestFromJSON(t *testing.T) {
	for pod, want := range map[string]string{
		``: "unexpected end",
		`{"spec": {"containers": [` + strings.Repeat("{},", 500_000) + `{}]}}`: "spec.containers: it has too many entries",
		`null`:                               "no spec",
		`[]`:                                 "it must be keys and values, but it is a list",
		`{"kind": "Deployment", "spec": {}}`: `"Deployment", not Pod`,
		`{"apiVersion": "x/v1", "spec": {}}`: "not v1",
		`{"spec": {"containers": "app"}}`:    "containers",
		strings.Repeat("[", 201):             "200 levels",
		strings.Repeat(" ", 16<<20+1):        "16 MiB",
		`{"spec": {"overhead": {"cpu": "1e-999999999"}}}`:                                                           "exponent",
		`{"spec": {"overhead": {"cpu": " +1E999999999", "cpu": "1"}}}`:                                              "exponent",
		`{"spec": {"volumes": [{"emptyDir": {"sizeLimit": 1e-999999999}}]}}`:                                        "exponent",
		`{"spec": {"ephemeralContainers": [{"resources": {"limits": {"a": "` + strings.Repeat("9", 101) + `"}}}]}}`: "100 digits",
	} {
		_, err := inference.FromJSON([]byte(pod))
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "1e99999", parse(t, "\ufeff"+`{"spec": {"hostname": "1e99999"}}`).Spec.Hostname)

	data := []byte(`{"spec": {"future": true}}`)
	pod, err := inference.FromJSON(data)
	require.NoError(t, err)
	clear(data)
	assert.True(t, inference.SpecField("future").Matches(pod, target), "the view outlives the caller's buffer")
}

func TestLateFieldsFollowTheirContainerAndMount(t *testing.T) {
	pod, err := inference.FromUnstructured(&unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"containers": []any{
		map[string]any{"name": "app", "future": true, "volumeMounts": []any{map[string]any{"mountPath": "/data", "future": true}}},
	}}}})
	require.NoError(t, err)
	pod.Spec = pod.Spec.DeepCopy()
	pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, corev1.Container{Name: "proxy"})
	app := &pod.Spec.Containers[1]
	app.VolumeMounts = slices.Insert(app.VolumeMounts, 0, corev1.VolumeMount{MountPath: "/token"})
	rule := inference.AnyOf(inference.ContainerField(inference.AllContainers, "future"), inference.MountField(inference.AllContainers, "future"))
	assert.Equal(t, []string{"spec.containers[1].future", "spec.containers[1].volumeMounts[1].future"}, rule.Paths(pod, release.Latest()))
	assert.Contains(t, string(pod.Source()), `"future":true`)

	_, err = inference.FromUnstructured((*unstructured.Unstructured)(nil))
	assert.ErrorContains(t, err, "nil")
}

func TestAPathThatCanNeverMatchIsReportedThroughOtherRules(t *testing.T) {
	sound := inference.SpecField("hostPID")
	assert.NoError(t, sound.Err())
	for _, unsound := range []inference.PodRule{
		inference.SpecField("tolerations.operator"), inference.ContainerField(inference.Sidecars, "ports.name"), inference.MountField(inference.Sidecars, "name.first"),
	} {
		rule := inference.AllOf(sound, inference.AnyOf(sound, unsound)).Within(release.Latest(), release.Latest())
		assert.ErrorContains(t, features.Descriptor{Name: "Mine", Doc: "Doc.", Scheduling: rule}.Validate(), "can never match")
	}
}
