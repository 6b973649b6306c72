package kubelet_test

import (
	"fmt"
	"log"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/frameworktest"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

func newKubelet(t *testing.T, version string, gates map[string]bool) *kubelet.Kubelet {
	t.Helper()
	v := release.MustParse(version)
	k, err := kubelet.New(nil, features.NodeConfiguration{Version: v, FeatureGates: release.Gates(v, gates)})
	require.NoError(t, err)
	return k
}

func TestSetNodeStatus(t *testing.T) {
	k, node := newKubelet(t, "1.37", nil), fixture.Node("node", "Stale")
	assert.True(t, k.SetNodeStatus(node))
	assert.Len(t, node.Status.DeclaredFeatures, 4)
	assert.Empty(t, matching.ValidateDeclaredFeatures(node.Status.DeclaredFeatures, nil))
	assert.False(t, k.SetNodeStatus(node))
	clear(node.Status.DeclaredFeatures)
	assert.True(t, k.SetNodeStatus(node), "the node had its own copy")
	assert.False(t, k.SetNodeStatus(nil))

	assert.True(t, newKubelet(t, "1.35", nil).SetNodeStatus(node))
	assert.Empty(t, node.Status.DeclaredFeatures)
}

func TestAdmit(t *testing.T) {
	k := newKubelet(t, "1.38", nil)
	assert.Equal(t, kubelet.Decision{Allowed: true}, k.Admit(frameworktest.PodNeeding(t, features.RestartAllContainersOnContainerExits)))

	byStatus := frameworktest.PodNeeding(t, features.DRAExtraNodeAllocatableResources)
	byStatus.Meta.Annotations = map[string]string{"kubernetes.io/config.source": "file"}
	decision := k.Admit(byStatus)
	assert.False(t, decision.Allowed)
	assert.Equal(t, "PodFeatureUnsupported", decision.Reason)
	assert.Equal(t, "DRAExtraNodeAllocatableResources (status.extraNodeAllocatableResources)", fmt.Sprint(decision.Missing))

	assert.False(t, k.Admit(inference.PodInfo{}).Allowed)
	assert.False(t, (*kubelet.Kubelet)(nil).Admit(byStatus).Allowed)
	_, err := kubelet.New(nil, features.NodeConfiguration{})
	assert.Error(t, err)
}

func TestChecksNothingWithTheGateOff(t *testing.T) {
	pod := frameworktest.PodNeeding(t, features.RestartAllContainersOnContainerExits)
	assert.True(t, newKubelet(t, "1.35", nil).Admit(pod).Allowed)
	assert.False(t, newKubelet(t, "1.35", map[string]bool{"NodeDeclaredFeatures": true}).Admit(pod).Allowed)
}

type events []string

func (e *events) Event(object runtime.Object, eventType, reason, _ string) {
	*e = append(*e, object.(*corev1.Pod).Name+" "+eventType+" "+reason)
}

func TestCheckUpdate(t *testing.T) {
	oldPod, newPod := fixture.UsualPod(), fixture.UsualPod()
	newPod.Spec.Resources = &corev1.ResourceRequirements{Requests: fixture.Amounts("cpu", "2")}
	var recorded events
	assert.True(t, newKubelet(t, "1.37", nil).CheckUpdate(oldPod, newPod, &recorded).Allowed)

	k := newKubelet(t, "1.37", map[string]bool{features.InPlacePodLevelResourcesVerticalScaling: false})
	assert.Equal(t, features.InPlacePodLevelResourcesVerticalScaling, k.CheckUpdate(oldPod, newPod, &recorded).Missing[0].Feature)
	assert.False(t, k.CheckUpdate(oldPod, newPod, nil).Allowed)
	assert.False(t, k.CheckUpdate(oldPod, nil, &recorded).Allowed)
	assert.Equal(t, events{"web Warning FailedNodeDeclaredFeaturesCheck"}, recorded)
}

func TestRediscoverBesideAdmission(t *testing.T) {
	k := newKubelet(t, "1.37", map[string]bool{features.VolumeBindMountOptions: true})
	pod := frameworktest.PodNeeding(t, features.VolumeBindMountOptions)
	var readers sync.WaitGroup
	readers.Go(func() {
		for range 200 {
			k.Admit(pod)
		}
	})
	for i := range 100 {
		capable := i%4 >= 2
		changed, err := k.Rediscover(map[features.Capability]bool{features.RuntimeMountOptions: capable})
		require.NoError(t, err)
		assert.Equal(t, i > 0 && i%2 == 0, changed)
		assert.Equal(t, capable, k.Admit(pod).Allowed)
	}
	readers.Wait()
}

func Example() {
	cfg := features.NodeConfiguration{Version: release.MustParse("1.37")}
	node, ownUsers := &corev1.Node{}, false
	pod := &corev1.Pod{Spec: corev1.PodSpec{HostNetwork: true, HostUsers: &ownUsers}}

	k, err := kubelet.New(nil, cfg)
	if err != nil {
		log.Fatal(err)
	}
	if k.SetNodeStatus(node) {
		fmt.Println("send the status")
	}
	if decision := k.Admit(inference.FromPod(pod)); !decision.Allowed {
		fmt.Println(decision.Reason, decision.Missing)
	}
	// Output:
	// send the status
	// PodFeatureUnsupported UserNamespacesHostNetworkSupport (spec.hostUsers)
}

func TestAnUnsupportedResizeIsInfeasibleFrom138(t *testing.T) {
	oldPod, resized, extended := fixture.UsualPod(), fixture.UsualPod(), fixture.UsualPod()
	resized.Spec.InitContainers[0].Resources.Requests["cpu"] = resource.MustParse("300m")
	extended.Spec.Containers = append(extended.Spec.Containers, corev1.Container{Name: "added"})
	for version, infeasible := range map[string]bool{"1.37": false, "1.38": true} {
		k, err := kubelet.NewDeclaring(nil, release.MustParse(version))
		require.NoError(t, err)
		decision := k.CheckUpdate(oldPod, resized, (*events)(nil))
		assert.False(t, decision.Allowed)
		assert.Equal(t, infeasible, decision.Infeasible, version)
		assert.False(t, k.CheckUpdate(oldPod, extended, nil).Infeasible, "that is no resize")
	}
}

func TestCheckUpdateInfoSeesLateFields(t *testing.T) {
	oldPod, err := inference.FromJSON([]byte(`{"spec": {}}`))
	require.NoError(t, err)
	newPod, err := inference.FromJSON([]byte(`{"spec": {"podNetwork": "Isolated"}}`))
	require.NoError(t, err)
	assert.Equal(t, "NetworkIsolatedPods (spec.podNetwork)", newKubelet(t, "1.38", nil).CheckUpdateInfo(oldPod, newPod).Missing.String())
}

func ExampleNewDeclaring() {
	k, err := kubelet.NewDeclaring(nil, release.MustParse("1.37"), features.RestartAllContainersOnContainerExits)
	if err != nil {
		log.Fatal(err)
	}
	changed, _ := k.Rediscover(nil)
	fmt.Println(k.DeclaredFeatures(), changed)
	_, err = kubelet.NewDeclaring(nil, release.MustParse("1.37"), "lower-case")
	fmt.Println(err != nil)
	// Output:
	// [RestartAllContainersOnContainerExits] false
	// true
}
