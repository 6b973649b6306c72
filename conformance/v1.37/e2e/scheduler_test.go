package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/release"
)

func (c cluster) startScheduler(t *testing.T) {
	t.Helper()
	start(t, filepath.Join(*binaries, "kube-scheduler"), "--kubeconfig="+c.kubeconfig(t, c.config.BearerToken), "--leader-elect=false", "--secure-port=0")
}

// follow returns a fit.Cluster that real informers keep up to date.
func (c cluster) follow(t *testing.T) *fit.Cluster {
	t.Helper()
	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	require.NoError(t, err)
	factory := informers.NewSharedInformerFactory(c, 0)
	core, storage := factory.Core().V1(), factory.Storage().V1()
	for _, informer := range []cache.SharedIndexInformer{
		core.Nodes().Informer(), core.Pods().Informer(), core.Namespaces().Informer(),
		core.PersistentVolumes().Informer(), core.PersistentVolumeClaims().Informer(),
		storage.StorageClasses().Informer(), storage.CSINodes().Informer(),
	} {
		registration, err := informer.AddEventHandler(cluster)
		require.NoError(t, err)
		factory.Start(t.Context().Done())
		require.True(t, cache.WaitForCacheSync(t.Context().Done(), registration.HasSynced))
	}
	t.Cleanup(func() { require.NoError(t, cluster.TakeEventErrors()) })
	return cluster
}

// load creates the objects of the recorded dump, but for the pods that are not bound, which it returns.
func (c cluster) load(t *testing.T) (pending []*corev1.Pod) {
	t.Helper()
	data, err := os.ReadFile("../../../framework/fit/testdata/pending.yaml")
	require.NoError(t, err)
	var dump unstructured.UnstructuredList
	require.NoError(t, yaml.Unmarshal(data, &dump))
	groups, err := restmapper.GetAPIGroupResources(c.Discovery())
	require.NoError(t, err)
	for _, obj := range dump.Items {
		obj.SetResourceVersion("")
		if nodeName, _, _ := unstructured.NestedString(obj.Object, "spec", "nodeName"); obj.GetKind() == "Pod" && nodeName == "" {
			pod := &corev1.Pod{}
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, pod))
			pending = append(pending, pod)
			continue
		}
		mapping, err := restmapper.NewDiscoveryRESTMapper(groups).RESTMapping(obj.GroupVersionKind().GroupKind())
		require.NoError(t, err)
		client := dynamic.NewForConfigOrDie(c.config).Resource(mapping.Resource).Namespace(obj.GetNamespace())
		created, err := client.Create(t.Context(), &obj, metav1.CreateOptions{})
		if obj.GetKind() != "Namespace" {
			require.NoError(t, err)
		}
		if obj.GetKind() == "Node" {
			// No controller runs here to remove the taint that a new node gets.
			created.Object["spec"] = obj.Object["spec"]
			_, err = client.Update(t.Context(), created, metav1.UpdateOptions{})
			require.NoError(t, err)
		}
	}
	return pending
}

// seededPods ask for things that the dump's nodes have at first, and run out of.
func seededPods(t *testing.T) (pods []*corev1.Pod) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	const selector = `labelSelector: {matchLabels: {app: APP}}`
	demands := []string{
		`tolerations: [{key: gpu, operator: Exists}]`,
		`tolerations: [{operator: Exists}]`,
		`nodeSelector: {topology.kubernetes.io/zone: b}`,
		`nodeSelector: {pool: gpu}`,
		`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, ` + selector + `}]}}`,
		`affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: topology.kubernetes.io/zone, ` + selector + `}]}}`,
		`topologySpreadConstraints: [{maxSkew: 1, nodeTaintsPolicy: Honor, whenUnsatisfiable: DoNotSchedule, topologyKey: topology.kubernetes.io/zone, ` + selector + `}]`,
		`hostNetwork: true`,
		`tolerations: [{operator: Exists}], volumes: [{name: data, persistentVolumeClaim: {claimName: archive}}]`,
	}
	for i := range 60 {
		written := fmt.Sprintf(`{metadata: {name: seeded-%d, labels: {app: APP}}, spec: {%s,
			containers: [{name: app, image: app, ports: [{containerPort: 80}], resources: {requests: {cpu: %s}}}]}}`,
			i, demands[random.IntN(len(demands))], []string{"10m", "10m", "50m", "700m"}[random.IntN(4)])
		pod := &corev1.Pod{}
		require.NoError(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(written, "APP", fmt.Sprint("app-", random.IntN(4)))), pod))
		pods = append(pods, pod)
	}
	return pods
}

func TestScheduler(t *testing.T) {
	c := startCluster(t)
	pending := c.load(t)
	require.Len(t, pending, 6)
	c.startScheduler(t)
	followed, pods := c.follow(t), c.CoreV1().Pods("default")

	outcomes := map[fit.Answer]int{}
	for i, submitted := range append(pending, seededPods(t)...) {
		// The question is asked of the template, before the API server has seen the pod.
		template, err := fit.TemplateOf(submitted)
		require.NoError(t, err)
		survey, err := followed.Survey(template)
		require.NoError(t, err)
		outcomes[survey.Answer()]++

		pod, err := pods.Create(t.Context(), submitted, metav1.CreateOptions{})
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			pod, err = pods.Get(t.Context(), submitted.Name, metav1.GetOptions{})
			return err == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
		}, patience, interval/10, "the scheduler did not try %s", submitted.Name)

		if pod.Spec.NodeName == "" {
			require.Equal(t, fit.No, survey.Answer(), "%s stays Pending: %v\n%v", pod.Name, pod.Status.Conditions, survey)
			// Left there, it might be scheduled later, in the middle of another pod's turn.
			require.NoError(t, pods.Delete(t.Context(), pod.Name, metav1.DeleteOptions{}))
			continue
		}
		require.GreaterOrEqual(t, i, len(pending), "%s of the dump was bound", pod.Name)
		require.Contains(t, survey.Nodes(fit.Yes), pod.Spec.NodeName, "%s: %v", pod.Name, survey.Verdict(pod.Spec.NodeName))
		require.Eventually(t, func() bool {
			moves, err := followed.Fork().Drain([]string{pod.Spec.NodeName}, nil)
			return err == nil && slices.ContainsFunc(moves, func(m fit.Move) bool { return m.Pod == "default/"+pod.Name })
		}, patience, interval/10, "the informer did not deliver %s", pod.Name)
	}
	t.Log(outcomes)
	require.Greater(t, outcomes[fit.Yes], 20)
	require.Greater(t, outcomes[fit.No], 15)
}
