package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/framework/frameworktest"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
)

// TestFitDifferences pins the table of deliberate differences in docs/fit.md.
func TestFitDifferences(t *testing.T) {
	node := fixture.PoolNode(0)
	withClaim, huge, nominated := fixture.AppPod(1, 0), fixture.AppPod(1, 0), fixture.AppPod(0, 1)
	withClaim.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	huge.Spec.Containers[0].Resources.Requests = fixture.Amounts("cpu", "1e30")
	nominated.Spec.SchedulerName, nominated.Status.NominatedNodeName = corev1.DefaultSchedulerName, node.Name
	shunned := fixture.AppPod(0, 0)
	shunned.Spec.Affinity = nil

	oracle := newRealScheduler(t, []runtime.Object{node, nominated})
	defer oracle.stop()
	cluster := frameworktest.Cluster(t, minorVersion, node, nominated)
	for _, c := range []struct {
		pod        *corev1.Pod
		theyRefuse bool
		ours       fit.Answer
	}{
		{withClaim, true, fit.Unknown},
		{huge, target.AtLeast(v138), fit.No},
		{shunned, false, fit.No},
	} {
		verdict, err := cluster.Check(inference.FromPod(c.pod), node.Name)
		require.NoError(t, err)
		require.Equal(t, c.ours, verdict.Answer)
		require.Equal(t, c.theyRefuse, len(oracle.refusals(t, c.pod)[node.Name]) > 0, verdict.String())
	}
}
