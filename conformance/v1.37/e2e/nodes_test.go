package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// register does as a kubelet of this version would, and returns the stored node.
func (c cluster) register(t *testing.T, name, version string, gates map[string]bool) *corev1.Node {
	t.Helper()
	nodes := c.CoreV1().Nodes()
	node, err := nodes.Get(t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		node, err = nodes.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	}
	require.NoError(t, err)
	v := release.MustParse(version)
	k, err := kubelet.New(nil, features.NodeConfiguration{Version: v, FeatureGates: release.Gates(v, gates)})
	require.NoError(t, err)
	k.SetNodeStatus(node)
	node.Status.Allocatable = amounts("64", "256Gi")
	node.Status.Capacity = node.Status.Allocatable
	stored, err := nodes.UpdateStatus(t.Context(), node, metav1.UpdateOptions{})
	require.NoError(t, err)
	require.False(t, k.SetNodeStatus(stored), "the server stored other features than were written")
	return stored
}

func TestNodes(t *testing.T) {
	c := startCluster(t)

	t.Run("the server accepts the status", func(t *testing.T) {
		for _, v := range release.Known() {
			node := c.register(t, "everything", v.String(), map[string]bool{"AllAlpha": true, "AllBeta": true})
			require.GreaterOrEqual(t, len(node.Status.DeclaredFeatures), 3)

			slices.Reverse(node.Status.DeclaredFeatures)
			_, err := c.CoreV1().Nodes().UpdateStatus(t.Context(), node, metav1.UpdateOptions{})
			require.True(t, apierrors.IsInvalid(err), "the server does check: %v", err)
		}
		require.NoError(t, c.CoreV1().Nodes().Delete(t.Context(), "everything", metav1.DeleteOptions{}))
	})

	t.Run("an index follows an informer", func(t *testing.T) {
		index := matching.NewIndex()
		informer := coreinformers.NewNodeInformer(c, 0, nil)
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { index.Upsert(obj.(*corev1.Node)) },
			UpdateFunc: func(_, obj any) { index.Upsert(obj.(*corev1.Node)) },
			DeleteFunc: func(obj any) {
				if name, err := cache.DeletionHandlingMetaNamespaceKeyFunc(obj); err == nil {
					index.Delete(name)
				}
			},
		})
		require.NoError(t, err)
		go informer.RunWithContext(t.Context())

		required := matching.NewSet(features.RestartAllContainersOnContainerExits)
		becomes := func(total int, matching ...string) {
			t.Helper()
			require.Eventually(t, func() bool {
				return index.Len() == total && slices.Equal(matching, slices.Collect(index.Nodes(required)))
			}, patience, interval)
		}
		c.register(t, "a", "1.37", nil)
		c.register(t, "b", "1.35", nil)
		becomes(2, "a")
		c.register(t, "b", "1.36", nil)
		becomes(2, "a", "b")
		require.NoError(t, c.CoreV1().Nodes().Delete(t.Context(), "a", metav1.DeleteOptions{}))
		becomes(1, "b")
	})
}
