package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/cli"
)

var pendingFindings = []string{
	"error DaemonSetStuck DaemonSet/default/agent NodeDeclaredFeatures",
	"error NoNodeCanRun Deployment/default/sandboxed NodeAffinity",
	"error Unschedulable Pod/default/archiver NodeUnschedulable",
	"error Unschedulable Pod/default/db-2 InterPodAffinity",
	"error KubeletRefuses Pod/default/rootless SupplementalGroupsPolicy",
	"error Unschedulable Pod/default/same-port NodePorts",
	"error Unschedulable Pod/default/too-big NodeResourcesFit",
	"error Unschedulable Pod/default/trainer NodeDeclaredFeatures",
	"error Unschedulable Pod/default/web-2 PodTopologySpread",
}

func TestCheckGivesTheSchedulersAnswers(t *testing.T) {
	o := invokeJSON(t, 1, "", "check", pending)
	require.Equal(t, pendingFindings, o.brief())
	assert.Equal(t, "1.37", o.Summary.Release)
	assert.Equal(t, 12, o.Summary.Read["Pod"])

	data, err := os.ReadFile(pending)
	require.NoError(t, err)
	tooBig := o.Findings[6]
	assert.Equal(t, pending, tooBig.File)
	assert.Equal(t, `cpu: "2"`, strings.TrimSpace(strings.Split(string(data), "\n")[tooBig.Line-1]))
	assert.Contains(t, tooBig.Problem, "2 nodes: too little free CPU")
	assert.Equal(t, "RestartAllContainersOnContainerExits", o.Findings[7].Feature)
	assert.Contains(t, invokeJSON(t, 1, "", "check", "--all", pending).brief(), "info Fits Deployment/default/api")
	assert.Contains(t, invokeJSON(t, 1, "", "check", "--release=1.38", pending).brief(), "error VersionSkew Node/gpu-a")
}

func TestCheck(t *testing.T) {
	a, busy := node("a", ""), node("a", "")+pod("busy", "Running", "nodeName: a, "+cpu("3"))
	const (
		sysctl = `securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}, `
		jobSet = "---\n{apiVersion: example.com/v1, kind: Set, metadata: {name: s}, spec: {jobs: [{template: {spec: {" + restartsAll + "}}}]}}\n"
		owned  = "---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: old, ownerReferences: [{kind: Deployment, name: d, controller: true}]}, spec: {%s template: {spec: {%s}}}}\n"
		job    = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {%s}}}, status: {conditions: [{type: Complete, status: '%s'}]}}\n"
	)
	for input, want := range map[string]string{
		busy + workload("Deployment", "d", cpu("1")):                                                                  "",
		busy + workload("Deployment", "d", cpu("2")):                                                                  "warning NoRoom Deployment/d NodeResourcesFit",
		busy + workload("DaemonSet", "d", cpu("2")):                                                                   "warning NoRoom DaemonSet/d NodeResourcesFit",
		busy + workload("Deployment", "d", cpu("5")):                                                                  "error NoNodeCanRun Deployment/d NodeResourcesFit",
		busy + pod("p", "Pending", cpu("2")):                                                                          "error Unschedulable Pod/p NodeResourcesFit",
		busy + pod("p", "Failed", cpu("2")):                                                                           "",
		busy + pod("p", "Pending", "schedulingGates: [{name: quota}], "+cpu("2")):                                     "warning SchedulingGated Pod/p SchedulingGates",
		busy + pod("p", "Pending", "nodeName: a, "+cpu("2")):                                                          "error KubeletRefuses Pod/p NodeResourcesFit,warning NodeOvercommitted Node/a NodeResourcesFit",
		busy + pod("p", "Running", "nodeName: a, "+cpu("2")):                                                          "warning NodeOvercommitted Node/a NodeResourcesFit",
		a + pod("p", "Running", "nodeName: b, "+cpu("2")) + pod("q", "Running", "nodeName: b"):                        "warning NodeNotFound Node/b",
		a + pod("p", "Running", "nodeName: a, "+restartsAll):                                                          "error MissingFeature Pod/p",
		strings.Replace(a, "1.37", "1.35", 1) + pod("p", "Running", "nodeName: a, "+restartsAll):                      "warning Undecided Pod/p",
		a + pod("p", "Pending", "nodeName: a, "+sysctl+cpu("1")):                                                      "warning Undecided Pod/p Sysctls",
		a + pod("p", "Running", "nodeName: a, "+sysctl+cpu("1")):                                                      "",
		a + workload("Deployment", "d", "runtimeClassName: other, "+cpu("1")):                                         "warning Undecided Deployment/d RuntimeClass",
		a + workload("DaemonSet", "d", "nodeSelector: {pool: gpu}, "+cpu("1")):                                        "warning NoNodeSelected DaemonSet/d",
		a + workload("Deployment", "d", `containers: [{name: a, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]`): "error InvalidPod Deployment/d ValidResources",
		workload("Deployment", "d", `containers: [{name: a, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]`):     "error InvalidPod Deployment/d ValidResources",
		a + workload("Deployment", "d", cpu("1")) + fmt.Sprintf(owned, "", cpu("9")):                                  "",
		a + fmt.Sprintf(owned, "replicas: 0,", cpu("9")):                                                              "",
		a + fmt.Sprintf(owned, "", cpu("9")):                                                                          "error NoNodeCanRun ReplicaSet/old NodeResourcesFit",
		a + fmt.Sprintf(job, cpu("9"), "True"):                                                                        "",
		a + fmt.Sprintf(job, cpu("9"), "False"):                                                                       "error NoNodeCanRun Job/j NodeResourcesFit",
		jobSet:                                                                                                        "info NeedsFeature Set/s",
		a + jobSet:                                                                                                    "error NoNodeCanRun Set/s NodeDeclaredFeatures",
		a + a:                                                                                                         "",
		a + node("a", declaresIt):                                                                                     "warning DuplicateObject Node/a",
		a + workload("Deployment", "d", cpu("9")) + workload("Deployment", "d", cpu("1")):                             "error NoNodeCanRun Deployment/d NodeResourcesFit",
		// A pod that was written by hand takes room for the request that follows from its limit.
		a + "---\n{apiVersion: v1, kind: Pod, metadata: {name: h}, spec: {nodeName: a, containers: [{name: a, resources: {limits: {cpu: 3}}}]}}\n" + pod("p", "Pending", cpu("2")): "error Unschedulable Pod/p NodeResourcesFit",
		// The pod that it must run beside may be started with it.
		a + workload("Deployment", "d", `affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}`): "warning NoRoom Deployment/d InterPodAffinity",
	} {
		code := 0
		if strings.HasPrefix(want, "error") {
			code = 1
		}
		assert.Equal(t, want, strings.Join(invokeJSON(t, code, input, "check", "-").brief(), ","), input)
	}
	assert.Equal(t, "spec.jobs[0].template.spec.containers[0].restartPolicyRules[0].action", invokeJSON(t, 0, jobSet, "check", "-").Findings[0].Path)
}

func TestLikePodsAreSurveyedOnceAndFolded(t *testing.T) {
	input := node("a", "") + pod("p", "Pending", cpu("5")) + pod("q", "Pending", cpu("5")) + pod("r", "Pending", cpu("1"))
	assert.Len(t, invokeJSON(t, 1, input, "check", "-").Findings, 2)
	assert.Contains(t, invoke(input, "check", "-").stdout, "Pod/p and 1 more pod of ReplicaSet/web")
}

func TestIgnoreAndStrict(t *testing.T) {
	o := invokeJSON(t, 1, "", "check", pending, "--ignore=DaemonSetStuck", "--ignore=deployment/default", "--ignore=NodePorts", "--ignore=Unschedulable:Pod/*/[ar-z]*")
	assert.Equal(t, pendingFindings[3:5], o.brief())
	assert.Equal(t, 7, o.Summary.Ignored)
	assert.Equal(t, 0, invoke("", "check", "--sample").code)
	assert.Equal(t, 1, invoke("", "check", "--sample", "--strict").code)
	assert.Equal(t, 0, invoke("", "check", "--sample", "--strict", "--ignore=Deployment/shop/search").code)
}

func TestUnusableFlags(t *testing.T) {
	for args, want := range map[string]string{
		"": "Usage:", "chek": "check", "check": "--sample", "check --nope": "see nodefit check --help", "check --sample -o xml": "sarif",
		"check --sample --release new": "--release", "check --sample x.yaml": "no files", "check --sample --context prod": "need --live",
		"check --sample --ignore Unschedulabel": "did you mean Unschedulable?", "check --sample --ignore UnusableInput": "--exclude", "check --sample --ignore=": "not a reason",
		"check --sample --exclude [": "pattern", "check --sample --feature-gates Nope=true": "Nope", "check --sample --release=": "it is empty",
		"check missing.yaml": "missing.yaml: it cannot be read", "check --exclude *.yaml " + pending: "no Kubernetes object",
		"explain": "name the pod", "explain --sample serch": "did you mean search?", "explain --sample job/search": "no pod or workload",
		"drain --sample": "--selector", "drain --sample web-3": "did you mean web-1?", "drain --sample -l pool=none": "none of the 3 nodes", "drain --sample -l pool web-1": "not a file",
		"kubelet": "--kubelet-version", "kubelet --kubelet-version 1.37": "name a file", "kubelet --kubelet-version 1.37 --machine cpu=4 -- --v=1": "both cpu and memory",
		"kubelet --kubelet-version 1.37 " + pending: "no kubelet settings", "kubelet --kubelet-version 1.37 --host mac": "--host",
		"upgrade --sample": "--kubelet-version", "upgrade --sample --kubelet-version 1.37 --kubelet-config=": "it is empty",
		"upgrade --sample --kubelet-version 1.37 --kubelet-config a --kubelet-config b": "given twice",
		"upgrade --sample --kubelet-version 1.37 --config-dir .":                        "--config-dir needs",
	} {
		r := invoke("", strings.Fields(args)...)
		assert.Equal(t, 2, r.code, args)
		assert.Empty(t, r.stdout, args)
		assert.Contains(t, r.stderr, want, args)
	}
	assert.Contains(t, invoke(workload("Deployment", "d", cpu("1")), "explain", "d", "-").stderr, "needs nodes")
	assert.Contains(t, invoke(node("a", ""), "drain", "a", "-").stderr, "needs the cluster's pods")
}

func TestHelpAndVersion(t *testing.T) {
	assert.Regexp(t, `^nodefit version .* Kubernetes 1.35 to 1.\d+`, invoke("", "--version").stdout)
	for _, command := range []string{"check", "explain", "kubelet", "upgrade", "drain"} {
		var out bytes.Buffer
		assert.Zero(t, cli.Main(t.Context(), []string{"/bin/kubectl-nodefit", command, "--help"}, cli.Streams{Out: &out}))
		assert.Contains(t, out.String(), "Usage:\n  kubectl nodefit "+command)
		assert.Contains(t, out.String(), "Examples:")
		// The examples that need no cluster must work as they are written.
		for line := range strings.Lines(out.String()) {
			if example, isExample := strings.CutPrefix(line, "  kubectl nodefit "); isExample && strings.Contains(line, "--sample") {
				assert.Empty(t, invoke("", strings.Fields(example)...).stderr, line)
			}
		}
	}
}

func FuzzCommands(f *testing.F) {
	f.Add(node("a", declaresIt) + pod("p", "Running", "nodeName: a, "+restartsAll) + workload("DaemonSet", "d", cpu("9")))
	f.Add(node("a", "") + pod(`"\e[2J\x9b\u202e\n::error::x"`, "Pending", `nodeSelector: {"\a": "%0A"}`))
	f.Add(`{"apiVersion":"v1","items":[{"metadata":{"name":"p"},"spec":{"hostNetwork":true,"hostUsers":false}}],"kind":"PodList"} [{"kind":"\u001b","apiVersion":"v1"}]`)
	f.Add("Pulled: a\n---\nkind: Set\napiVersion: a.b/v1\nspec: {a: &a {spec: {containers: [{name: a}]}}, a: *a}\n==== START logs for a\n")
	f.Add(configHeader + "maxPods: -1\n")
	f.Fuzz(func(t *testing.T, input string) {
		for _, args := range []string{"check --all -", "check -o github -", "explain p -o sarif -", "drain a -o json -", "upgrade --kubelet-version 1.35 -", "kubelet --kubelet-version 1.37 --machine cpu=2,memory=4Gi -"} {
			r := invoke(input, strings.Fields(args)...)
			require.False(t, strings.ContainsFunc(r.stdout+r.stderr, func(r rune) bool { return r < ' ' && r != '\n' || r >= 0x7f && r < 0xa0 || r == 0x202e }), args)
			require.True(t, r.stdout == "" || !strings.Contains(args, "json") && !strings.Contains(args, "sarif") || json.Valid([]byte(r.stdout)), args)
			if strings.Contains(args, "github") {
				require.Regexp(t, `\A(::(error|warning|notice) [^:\n]*title=\w+::.*\n)+\z`, r.stdout)
			}
		}
	})
}
