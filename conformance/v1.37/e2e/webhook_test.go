package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/fixture"
)

func amounts(cpu, memory string) corev1.ResourceList {
	return fixture.Amounts("cpu", cpu, "memory", memory)
}

var resizes = map[string]func(*corev1.PodSpec){
	"container": func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("300m") },
	"init": func(spec *corev1.PodSpec) {
		spec.InitContainers[0].Resources.Requests["cpu"] = resource.MustParse("300m")
	},
	"sidecar": func(spec *corev1.PodSpec) {
		spec.InitContainers[1].Resources.Requests["cpu"] = resource.MustParse("300m")
	},
	"pod":     func(spec *corev1.PodSpec) { spec.Resources.Requests["cpu"] = resource.MustParse("3") },
	"nothing": func(*corev1.PodSpec) {},
}

// wantRefused has, by node and resize, what the refusal must name. All else is allowed.
var wantRefused = map[string]string{
	"old/init":     features.InPlacePodVerticalScalingInitContainers,
	"old/pod":      features.InPlacePodLevelResourcesVerticalScaling,
	"partial/pod":  features.InPlacePodLevelResourcesVerticalScaling,
	"missing/init": "not found",
	"missing/pod":  "not found",
}

// checkResizes tries every resize on every node, as a dry run.
func (c cluster) checkResizes(t *testing.T, byWebhook bool) {
	t.Helper()
	c.register(t, "new", "1.37", nil)
	c.register(t, "partial", "1.37", map[string]bool{features.InPlacePodLevelResourcesVerticalScaling: false})
	c.register(t, "old", "1.35", nil)
	pods := c.CoreV1().Pods("default")
	for _, node := range []string{"new", "partial", "old", "missing", ""} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "web-"}, Spec: fixture.UsualPod().Spec}
		pod.Spec.NodeName, pod.Spec.Volumes[1].ConfigMap.Name = node, "config"
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: amounts("2", "2Gi"), Limits: amounts("4", "4Gi")}
		pod, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
		require.NoError(t, err)

		for name, resize := range resizes {
			resized := pod.DeepCopy()
			resize(&resized.Spec)
			// Caches of nodes and of webhooks catch up in their own time.
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				_, err := pods.UpdateResize(t.Context(), pod.Name, resized, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
				want, refused := wantRefused[node+"/"+name]
				if !refused {
					require.NoError(c, err)
					return
				}
				require.True(c, apierrors.IsForbidden(err), "%v", err)
				require.ErrorContains(c, err, want)
				require.ErrorContains(c, err, fmt.Sprintf("node %q", node))
				require.Equal(c, byWebhook, strings.Contains(err.Error(), "admission webhook"), "%v", err)
			}, patience/4, interval, "resize of %s on node %q", name, node)
		}
	}
}

// That plugin also refuses a resize on a missing node, and would hide who decided.
const withoutOtherPlugin = "--disable-admission-plugins=PodResizeValidator"

func TestBuiltInPlugin(t *testing.T) { startCluster(t, withoutOtherPlugin).checkResizes(t, false) }

func TestWebhookDecidesAsTheBuiltInPlugin(t *testing.T) {
	c := startCluster(t, withoutOtherPlugin+",NodeDeclaredFeatureValidator")
	webhook := c.installWebhook(t)
	c.checkResizes(t, true)

	require.NoError(t, webhook.Process.Signal(syscall.SIGTERM))
	require.NoError(t, webhook.Wait(), "it shuts down cleanly")

	// The outage blocks the resize of a bound pod, and not the removal of a scheduling gate.
	pods := c.CoreV1().Pods("default")
	gated := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "gated"}}
	gated.Spec.Containers, gated.Spec.SchedulingGates = []corev1.Container{{Name: "app", Image: "app"}}, []corev1.PodSchedulingGate{{Name: "quota"}}
	gated, err := pods.Create(t.Context(), gated, metav1.CreateOptions{})
	require.NoError(t, err)
	gated.Spec.SchedulingGates = nil
	_, err = pods.Update(t.Context(), gated, metav1.UpdateOptions{})
	require.NoError(t, err)

	bound, err := pods.List(t.Context(), metav1.ListOptions{FieldSelector: "spec.nodeName=new"})
	require.NoError(t, err)
	resizes["container"](&bound.Items[0].Spec)
	_, err = pods.UpdateResize(t.Context(), bound.Items[0].Name, &bound.Items[0], metav1.UpdateOptions{})
	require.ErrorContains(t, err, "failed calling webhook")
}

// installWebhook applies the example's manifests, and runs it with their
// service account. No pod can run here, so the webhook is reached by URL.
func (c cluster) installWebhook(t *testing.T) *exec.Cmd {
	t.Helper()
	keys, address := newKeyPair(t), fmt.Sprint("127.0.0.1:", freePort(t))
	manifests, err := os.ReadFile("../../../examples/webhook/manifests.yaml")
	require.NoError(t, err)
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(string(manifests))); ; {
		var obj unstructured.Unstructured
		if err = decoder.Decode(&obj); errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if webhooks, ok := obj.Object["webhooks"].([]any); ok {
			webhook := webhooks[0].(map[string]any)
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			webhook["clientConfig"] = map[string]any{"url": "https://" + address + path, "caBundle": base64.StdEncoding.EncodeToString(keys.certPEM)}
		}
		kind, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
		_, err = dynamic.NewForConfigOrDie(c.config).Resource(kind).Namespace(obj.GetNamespace()).
			Create(t.Context(), &obj, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		require.NoError(t, err)
	}

	token, err := c.CoreV1().ServiceAccounts("nodefit").CreateToken(t.Context(), "nodefit-webhook", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(t, err)
	return start(t, filepath.Join(*binaries, "webhook"), "-listen="+address, "-kubeconfig="+c.kubeconfig(t, token.Status.Token),
		"-tls-cert="+keys.certFile, "-tls-key="+keys.keyFile, "-drain=0s")
}
