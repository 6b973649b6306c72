package conformance

import (
	"slices"
	"testing"
	_ "unsafe"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"

	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/workload"
)

// staticPolicies stands in for the CPU and memory managers, which need a machine.
type staticPolicies struct {
	cm.ResourceManager
	config cm.NodeConfig
}

func resourceManagerOf(config cm.NodeConfig) cm.ResourceManager {
	return staticPolicies{config: config}
}

func (p staticPolicies) AllocationMode(name corev1.ResourceName) cm.ResourceAllocationMode {
	if name == corev1.ResourceCPU && p.config.CPUManagerPolicy == "static" || name == corev1.ResourceMemory && p.config.MemoryManagerPolicy == "Static" {
		return cm.ResourceAllocationModeExclusive
	}
	return cm.ResourceAllocationModeShared
}

//go:linkname actuatedResources k8s.io/kubernetes/pkg/kubelet/kuberuntime.actuatedContainerResources
func actuatedResources(pod *corev1.Pod, c *corev1.Container) corev1.ResourceRequirements

func TestAResizeThatNeedsAMissingFeatureIsInfeasible(t *testing.T) {
	defer resetGates()
	d := newDice(33)
	infeasible := 0
	for range 5000 {
		declared := slices.DeleteFunc(featureNames(), func(string) bool { return d.oneIn(2) })
		ours, err := kubelet.NewDeclaring(nil, target, declared...)
		require.NoError(t, err)
		old := d.startedPod(t, "pod")
		resized := as[corev1.Pod](d.resized(old))
		if !workload.IsResized(&old.Spec, &resized.Spec) || len(old.Spec.InitContainers) != len(resized.Spec.InitContainers) {
			continue
		}
		theirs := lifecycle.NewDeclaredFeaturesAdmitHandler(peer, peerSet(declared), peerVersion).Admit(t.Context(), &lifecycle.PodAdmitAttributes{
			Pod: resized, Operation: lifecycle.UpdateOperation, Update: &lifecycle.PodUpdate{AllocatedPod: old, Resize: true},
		})
		want := !theirs.Admit && theirs.RejectionType == lifecycle.RejectionInfeasible
		require.Equal(t, want, ours.CheckUpdate(old, resized, nil).Infeasible, "%+v\n%s", theirs, toJSON([]any{old, resized, declared}))
		if want {
			infeasible++
		}
	}
	require.Greater(t, infeasible, 200)
}
