package fit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
)

func TestAddNodeBringsItsDaemons(t *testing.T) {
	port := func(ip string) string {
		return `spec: {containers: [{name: app, ports: [{containerPort: 7000, hostPort: 7000, hostIP: ` + ip + `}]}]}`
	}
	cluster := clusterOf(t)
	daemons, err := cluster.AddNode(typed[corev1.Node](node("new")),
		workloadOf("DaemonSet", "listener", port("0.0.0.0")),
		workloadOf("DaemonSet", "windows", cpu("3"), `spec: {nodeSelector: {kubernetes.io/os: windows}}`),
		workloadOf("DaemonSet", "huge", cpu("5")),
		workloadOf("DaemonSet", "doubtful", cpu("1"), strictGroups))
	require.NoError(t, err)
	var got []string
	for _, d := range daemons {
		got = append(got, d.DaemonSet+" "+string(d.Answer))
	}
	assert.Equal(t, []string{"default/listener Yes", "default/huge No", "default/doubtful Unknown"}, got)
	assert.Equal(t, "No NodePorts", brief(check(t, cluster, pod(port("192.0.2.10")), "new")))
	assert.Equal(t, "Yes", brief(check(t, cluster, pod(cpu("2")), "new")))
	assert.Contains(t, check(t, cluster, pod(cpu("4")), "new").String(), "3 of 4 are free")

	_, err = cluster.AddNode(typed[corev1.Node](node("new")))
	assert.ErrorContains(t, err, "already has a node")
	_, err = cluster.AddNode(typed[corev1.Node](node("second")), workloadOf("Job", "job"))
	assert.ErrorContains(t, err, "is not a DaemonSet")
	assert.Equal(t, []string{"new"}, cluster.Nodes(), "a failed step changes nothing")
}

func TestPlace(t *testing.T) {
	cluster := clusterOf(t, node("b"), node("a"), node("c", `metadata: {labels: {zone: b}}`))
	replica := template(app("web"), cpu("2"), spreadOver("zone", "web"), `metadata: {generateName: web-}`)
	placements, err := cluster.Place(slices.Repeat([]inference.PodInfo{replica}, 6)...)
	require.NoError(t, err)
	var nodes []string
	for _, placement := range placements {
		nodes = append(nodes, placement.Node)
	}
	assert.Equal(t, []string{"a", "c", "a", "c", "b", ""}, nodes)
	assert.Equal(t, "default/web-simulated-1 goes to a", placements[0].String())
	assert.Equal(t, "No PodTopologySpread", brief(placements[5].Survey.Verdict("b")))
	assert.Empty(t, replica.Meta.Name)

	_, err = cluster.Place(pod(cpu("1")), pod(cpu("1")))
	assert.ErrorContains(t, err, "given twice")
	assert.Equal(t, "Yes", brief(check(t, cluster, view(podObject("probe", cpu("2"))), "b")), "a failed step changes nothing")
}

func TestPlacedPodsShareTheNodeOfAWaitingClaim(t *testing.T) {
	sharer := template(usesClaim("data"), cpu("3"))
	placements, err := clusterOf(t, node("a"), node("b"), waitingClaim, waitingClass()).Place(sharer, sharer)
	require.NoError(t, err)
	assert.Contains(t, placements[1].Survey.Verdict("b").String(), "is being provisioned for the node a")
}

func TestDrain(t *testing.T) {
	owner := func(kind string) string {
		return `metadata: {ownerReferences: [{kind: ` + kind + `, name: owner, controller: true}]}`
	}
	pods := objects{
		podOn("old", "first", owner("ReplicaSet"), cpu("2"), ephemeral, `metadata: {uid: first}`),
		podOn("old", "second", owner("ReplicaSet"), cpu("2")),
		podOn("old", "unsure", owner("ReplicaSet"), strictGroups),
		podOn("old", "agent", owner("DaemonSet")),
		podOn("old", "bare"),
		podOn("old", "done", owner("Job"), `status: {phase: Succeeded}`),
		podOn("new", "resident", cpu("1")),
	}
	cluster := clusterOf(t, append(objects{
		node("old", `metadata: {labels: {zone: b}}`), node("new"), podOn("old", "withheld", owner("ReplicaSet")), waitingClass(),
		boundClaim("first-scratch", `spec: {storageClassName: fast}`), csiVolume("first-scratch", zoneBVolume),
	}, pods...)...)
	var given []inference.PodInfo
	for _, p := range pods {
		given = append(given, view(p))
	}
	fork := cluster.Fork()
	moves, err := fork.Drain([]string{"old"}, given)
	require.NoError(t, err)
	var got []string
	for _, move := range moves {
		got = append(got, strings.SplitN(move.String(), "\n", 2)[0])
	}
	assert.Equal(t, []string{
		"default/first: Moves to new",
		"default/second: Stranded: the pod fits 0 of 1 node",
		"default/unsure: Undecided: the pod fits 0 of 1 node, and may fit 1 more",
		"default/agent: TiedToNode",
		"default/bare: NotRecreated",
		"default/done: Ending",
		"default/withheld: Undecided: the pod was not given",
	}, got)
	assert.Equal(t, []string{"new"}, fork.Nodes())
	assert.Equal(t, []string{"new", "old"}, cluster.Nodes())
	assert.Equal(t, "old", given[0].Spec.NodeName)

	_, err = fork.Drain([]string{"old"}, nil)
	assert.ErrorContains(t, err, `no node "old"`)
}
