package e2e

import (
	"log"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/release"
)

// followUnstructured returns a cluster and a pod lister that keep every field, whatever the version of k8s.io/api.
func (c cluster) followUnstructured(t *testing.T) (*fit.Cluster, cache.GenericLister) {
	t.Helper()
	ctx, client := t.Context(), dynamic.NewForConfigOrDie(c.config)
	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	require.NoError(t, err)

	factory := dynamicinformer.NewDynamicSharedInformerFactory(client, 0)
	for _, resource := range []string{"nodes", "pods", "limitranges"} {
		informer := factory.ForResource(corev1.SchemeGroupVersion.WithResource(resource)).Informer()
		registration, err := informer.AddEventHandler(cluster)
		if err != nil {
			log.Fatal(err)
		}
		factory.Start(ctx.Done())
		cache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	}
	pods := factory.ForResource(corev1.SchemeGroupVersion.WithResource("pods")).Lister()

	t.Cleanup(func() { require.NoError(t, cluster.TakeEventErrors()) })
	return cluster, pods
}

// resizablePods has a pod of each shape on each node.
func (c cluster) resizablePods(t *testing.T) (pods []*corev1.Pod) {
	t.Helper()
	c.register(t, "new", "1.37", nil)
	c.register(t, "old", "1.35", nil)
	windows := c.register(t, "windows", "1.37", nil)
	windows.Labels = map[string]string{corev1.LabelOSStable: "windows"}
	_, err := c.CoreV1().Nodes().Update(t.Context(), windows, metav1.UpdateOptions{})
	require.NoError(t, err)
	limits := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Name: "limits"}}
	limits.Spec.Limits = []corev1.LimitRangeItem{{Type: corev1.LimitTypePod, Min: fixture.Amounts("memory", "400Mi")}}
	_, err = c.CoreV1().LimitRanges("default").Create(t.Context(), limits, metav1.CreateOptions{})
	require.NoError(t, err)

	for _, node := range []string{"new", "new", "new", "old", "windows", ""} {
		for shape := range 8 {
			usual := fixture.UsualPod()
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "web-"}, Spec: usual.Spec}
			pod.Spec.NodeName, pod.Spec.Volumes[1].ConfigMap.Name = node, "config"
			switch shape {
			case 0, 1:
				pod.Spec.Resources = &corev1.ResourceRequirements{Requests: amounts("2", "2Gi"), Limits: amounts("4", "4Gi")}
			case 2:
				for _, each := range workload.Containers(&pod.Spec) {
					each.Resources.Requests = each.Resources.Limits
				}
			case 3:
				pod.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
			case 4:
				usual.Status.ContainerStatuses[0].Resources = nil
			}
			pod, err := c.CoreV1().Pods("default").Create(t.Context(), pod, metav1.CreateOptions{})
			require.NoError(t, err)
			pod.Status.ContainerStatuses = usual.Status.ContainerStatuses
			pod, err = c.CoreV1().Pods("default").UpdateStatus(t.Context(), pod, metav1.UpdateOptions{})
			require.NoError(t, err)
			pods = append(pods, pod)
		}
	}
	return pods
}

func randomResize(random *rand.Rand, pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	var all []*corev1.ResourceRequirements
	for _, each := range workload.Containers(&pod.Spec) {
		all = append(all, &each.Resources)
	}
	if pod.Spec.Resources != nil {
		all = append(all, pod.Spec.Resources, pod.Spec.Resources)
	}
	resources, name := all[random.IntN(len(all))], []corev1.ResourceName{"cpu", "cpu", "cpu", "memory", "memory", "ephemeral-storage"}[random.IntN(6)]
	amount := resource.MustParse([]string{"100m", "500m", "1", "3", "100"}[random.IntN(5)])
	if name != "cpu" {
		amount = resource.MustParse([]string{"1Mi", "512Mi", "1Gi", "3Gi", "300Gi"}[random.IntN(5)])
	}
	switch random.IntN(8) {
	case 0:
		delete(resources.Limits, name)
	case 1, 2:
		resources.Requests[name] = amount
	case 3:
		resources.Limits[name] = amount
	default:
		resources.Requests[name], resources.Limits[name] = amount, amount
	}
	return pod
}

// TestDryRunResizesAgree runs an API server with all of its default admission plugins.
func TestDryRunResizesAgree(t *testing.T) {
	c := startCluster(t)
	stored := c.resizablePods(t)
	cluster, pods := c.followUnstructured(t)
	random, refusals, allowed := rand.New(rand.NewPCG(2, 1)), map[string]int{}, 0
	for _, pod := range stored {
		obj, err := pods.ByNamespace("default").Get(pod.Name)
		require.NoError(t, err)
		old, err := inference.FromUnstructured(obj.(*unstructured.Unstructured))
		require.NoError(t, err)
		for range 25 {
			resized := randomResize(random, pod)
			ours, err := cluster.CheckResize(old, inference.FromPod(resized))
			require.NoError(t, err)
			_, err = c.CoreV1().Pods("default").UpdateResize(t.Context(), pod.Name, resized, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
			require.Equal(t, err != nil, ours.Outcome == fit.Refused, "the server says: %v\nours: %v\n%v", err, ours, resized.Spec)
			if err == nil {
				allowed++
				continue
			}
			require.True(t, apierrors.IsInvalid(err) || apierrors.IsForbidden(err), "%v", err)
			refusals[ours.Reasons[0].Check]++
		}
	}
	t.Logf("%d allowed; refusals: %v", allowed, refusals)
	require.Greater(t, allowed, 100)
	require.GreaterOrEqual(t, len(refusals), 6)
}
