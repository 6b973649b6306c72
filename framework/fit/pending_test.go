package fit_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
)

// TestPendingCluster has a dump of a 1.37 API server, after a real scheduler had tried every pod.
func TestPendingCluster(t *testing.T) {
	data, err := os.ReadFile("testdata/pending.yaml")
	require.NoError(t, err)
	var dump unstructured.UnstructuredList
	require.NoError(t, yaml.Unmarshal(data, &dump))
	cluster, objects := clusterOf(t), map[string]*unstructured.Unstructured{}
	for i := range dump.Items {
		obj := &dump.Items[i]
		objects[obj.GetName()] = obj
		if err := cluster.Upsert(obj); obj.GroupVersionKind().Group == "apps" {
			require.ErrorIs(t, err, fit.ErrUnusedKind)
		} else {
			require.NoError(t, err)
		}
	}
	templateOf := func(name string) inference.PodInfo {
		info, err := fit.TemplateOf(objects[name])
		require.NoError(t, err)
		return info
	}

	const cordoned = "No NodeUnschedulable, No TaintToleration"
	for _, c := range []struct {
		pod, node, want, problem string
		removingHelps            bool
	}{
		{"too-big", "general-a", "No NodeResourcesFit", "the pod needs 2 CPU; 1.12 of 3.92 are free", true},
		{"too-big", "general-b", "No NodeResourcesFit", "the pod needs 2 CPU; 1.32 of 3.92 are free", true},
		{"trainer", "gpu-a", "No NodeDeclaredFeatures", "the pod needs the feature RestartAllContainersOnContainerExits, which the node does not declare", false},
		{"db-2", "general-a", "No InterPodAffinity", "the pod has anti-affinity with default/db-0 on this node", true},
		{"db-2", "general-b", "No InterPodAffinity", "the pod has anti-affinity with default/db-1 on this node", true},
		{"same-port", "general-a", "No NodePorts", "port 443 on 192.0.2.10 is held by default/edge-0", true},
		{"archiver", "spare-c", cordoned, "the node is cordoned", false},
		{"archiver", "general-a", "No VolumeBinding", "volume archive of claim default/archive requires topology.kubernetes.io/zone in (c) " +
			"(the node has topology.kubernetes.io/zone=a), or topology.kubernetes.io/zone in (d) (the node has topology.kubernetes.io/zone=a)", false},
		{"web-2", "general-b", "No PodTopologySpread", "topology.kubernetes.io/zone=b would have 2 matching pods while topology.kubernetes.io/zone=c has 0, and maxSkew is 1", true},
		{"web-2", "spare-c", cordoned, "the node is cordoned", false},
		{"rootless", "gpu-a", "No SupplementalGroupsPolicy", "the pod needs Strict supplemental groups, which the node's container runtime does not support", false},
	} {
		result := survey(t, cluster, view(objects[c.pod]))
		assert.Equal(t, fit.No, result.Answer(), c.pod)
		verdict := result.Verdict(c.node)
		assert.Equal(t, c.want, brief(verdict), c.pod)
		assert.Equal(t, c.problem, verdict.Reasons[0].Problem)
		assert.Equal(t, c.removingHelps, verdict.RemovingPodsHelps(), c.pod)
	}

	for name, obj := range objects {
		if nodeName, _, _ := unstructured.NestedString(obj.Object, "spec", "nodeName"); nodeName != "" {
			verdict, err := cluster.CheckBound(view(obj))
			require.NoError(t, err)
			assert.Equal(t, map[bool]string{true: "No SupplementalGroupsPolicy", false: "Yes"}[name == "rootless"], brief(verdict), name)
		}
	}

	agents, err := cluster.CheckDaemonSet(objects["agent"])
	require.NoError(t, err)
	answers := map[string]string{}
	for _, agent := range agents {
		answers[agent.Node] = brief(agent.Verdict)
	}
	assert.Equal(t, map[string]string{"general-a": "Yes", "general-b": "Yes", "spare-c": "Yes", "gpu-a": "No NodeDeclaredFeatures"}, answers)

	sandboxed := survey(t, cluster, templateOf("sandboxed"))
	assert.Equal(t, fit.No, sandboxed.Answer())
	assert.Equal(t, "4 nodes: not labelled pool=sandbox (NodeAffinity)", sandboxed.Causes()[0].String())
	assert.Equal(t, []string{"general-a", "general-b"}, survey(t, cluster, templateOf("api")).Nodes(fit.Yes))
}
