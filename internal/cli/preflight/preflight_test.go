package preflight

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/internal/cli"
)

const clusterFile = "testdata/cluster.yaml"

func invoke(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = Main(args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	return code, out.String(), errs.String()
}

// findings runs with JSON output, and returns a line for each finding.
func findings(t *testing.T, wantCode int, stdin string, args ...string) []string {
	t.Helper()
	code, stdout, stderr := invoke(stdin, append(args, "-o", "json")...)
	require.Equal(t, wantCode, code, stderr)
	var output map[string][]map[string]string
	require.NoError(t, json.Unmarshal([]byte(stdout), &output))
	var lines []string
	for _, f := range output["findings"] {
		require.Len(t, f, 6)
		require.NotEmpty(t, f["message"])
		lines = append(lines, strings.Join(strings.Fields(f["severity"]+" "+f["reason"]+" "+f["object"]+" "+f["feature"]+" "+f["path"]), " "))
	}
	return lines
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	name = filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

const oldLabel = "warning DeprecatedLabel DaemonSet/default/net-agent spec.template.spec.nodeSelector[beta.kubernetes.io/os]"

var clusterFindings = []string{
	"error MissingFeature DaemonSet/default/net-agent UserNamespacesHostNetworkSupport spec.template.spec.hostUsers",
	"error MissingFeature Pod/default/hardened VolumeBindMountOptions spec.containers[0].volumeMounts[0].bindMountOptions",
	"error MissingFeature Pod/default/stranded RestartAllContainersOnContainerExits spec.containers[1].restartPolicyRules[0].action",
	oldLabel,
}

func TestEveryFormOfTheClusterGivesTheSameFindings(t *testing.T) {
	data, err := os.ReadFile(clusterFile)
	require.NoError(t, err)
	asJSON, err := yaml.YAMLToJSON(data)
	require.NoError(t, err)
	var list struct{ Items []json.RawMessage }
	require.NoError(t, json.Unmarshal(asJSON, &list))
	joined := func(separator string) string {
		var all []string
		for _, item := range list.Items {
			all = append(all, string(item))
		}
		return strings.Join(all, separator)
	}
	powerShell := func(s string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	for name, form := range map[string]string{
		"YAML": string(data), "JSON": string(asJSON), "BOM": "\ufeff" + string(data), "JSON with a BOM": "\ufeff\n" + string(asJSON) + "\n\t\n",
		"UTF-16": powerShell(string(data)), "UTF-16 JSON": powerShell(string(asJSON)),
		"empty documents": "---\n# Source: chart\n---\n" + string(data) + "---\n---\n",
		"JSON values":     joined("\n"), "JSON documents": joined("\n---\n"), "array": "[" + joined(",") + "]\n# end",
		"list in a list": `{"kind": "List", "items": [` + string(asJSON) + `]}`,
	} {
		assert.Equal(t, clusterFindings, findings(t, 1, form, "--release", "1.37", "-"), name)
	}
	dir := t.TempDir()
	write(t, dir, "deep/cluster.YML", string(data))
	write(t, dir, "README.md", "[")
	assert.Equal(t, clusterFindings, findings(t, 1, "", "--release=1.37", dir))
	assert.Equal(t, []string{clusterFindings[2], oldLabel}, findings(t, 1, "", "--release=1.35", clusterFile))
}

const isolated = `spec: {podNetwork: Isolated}`

func TestWithoutNodesListsNeeds(t *testing.T) {
	const input = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {template: {` + isolated + `}}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: done}, status: {phase: Succeeded}, ` + isolated + `}
---
{apiVersion: v1, kind: PodList, items: [{metadata: {name: p}, ` + isolated + `, status: {extraNodeAllocatableResources: [{}]}}]}
---
{apiVersion: example.com/v1, kind: Job, items: [1], ` + isolated + `}
---
{apiVersion: example.com/v1, kind: Job, items: {a: [1], b: {}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: s}, allowedTopologies: [{matchLabelExpressions: [{key: beta.kubernetes.io/os}]}]}
`
	assert.Equal(t, []string{
		"warning DeprecatedLabel StorageClass/s allowedTopologies[0].matchLabelExpressions[0].key",
		"info NeedsFeature CronJob/c NetworkIsolatedPods spec.jobTemplate.spec.template.spec.podNetwork",
		"info NeedsFeature Pod/p NetworkIsolatedPods spec.podNetwork",
	}, findings(t, 0, input, "-"))
	code, stdout, _ := invoke(input, "--strict", "--release", "1.45", "-")
	assert.Equal(t, 1, code)
	assert.Contains(t, stdout, "Passed over: 2 Job, 1 finished Pod.")
	assert.Contains(t, stdout, "1.45 is newer than this program knows")
}

func nodeDocument(name, declared string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {declaredFeatures: [%s]}}\n", name, declared)
}

func podDocument(metadata, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {%s}, spec: {%s}}\n", metadata, spec)
}

func TestNoOneNodeHasItAll(t *testing.T) {
	input := nodeDocument("a", "NetworkIsolatedPods") + nodeDocument("b", "PerPodPIDLimit") +
		podDocument("name: both", "podNetwork: Isolated, resources: {limits: {pids: 1}}") +
		podDocument("name: one", "podNetwork: Isolated") + podDocument("name: lost", "nodeName: c, podNetwork: Isolated")
	assert.Equal(t, []string{
		"error MissingFeature Pod/both NetworkIsolatedPods spec.podNetwork",
		"error MissingFeature Pod/both PerPodPIDLimit spec.resources.limits[pids]",
		"warning NodeNotFound Pod/lost NetworkIsolatedPods spec.podNetwork",
	}, findings(t, 1, input, "-"))
}

func TestFoldsTheFindingsOfOneWorkload(t *testing.T) {
	input := nodeDocument("a", "") + nodeDocument("b", "")
	for i, node := range []string{"a", "b", "b"} {
		input += podDocument(fmt.Sprintf("name: web-%d, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]", i), "podNetwork: Isolated, nodeName: "+node)
	}
	_, stdout, _ := invoke(input, "-")
	assert.Equal(t, 1, strings.Count(stdout, "ERROR"))
	assert.Contains(t, stdout, "Pod/web-0 and 2 more pods of ReplicaSet/web")
	assert.Contains(t, stdout, "node a does not declare it, like 1 other node")
	assert.Len(t, findings(t, 1, input, "-"), 3)
}

func TestPlannedKubelet(t *testing.T) {
	assert.Equal(t, []string{
		"error MissingFeature Pod/default/trainer RestartAllContainersOnContainerExits spec.containers[0].restartPolicyRules[0].action", oldLabel,
	}, findings(t, 1, "", "--kubelet-version", "1.35", "--selector", "pool=general", clusterFile))
	assert.Equal(t, []string{oldLabel}, findings(t, 0, "", "--kubelet-version", "1.36", "-l", "pool=legacy", clusterFile))

	dir := t.TempDir()
	config := write(t, dir, "config.yaml", defaultConfig+"featureGates: {NetworkIsolatedPods: true}")
	assert.Empty(t, findings(t, 0, "", "--kubelet-version=1.38", "--kubelet-config", config))
	assert.Equal(t, []string{"error KubeletConfig KubeletConfiguration/" + config + " featureGates[NetworkIsolatedPods]"},
		findings(t, 1, "", "--kubelet-version=1.37", "--kubelet-config", config))
	assert.Len(t, findings(t, 1, "", "--kubelet-version=1.37", "--host=linux-cgroupv1"), 1)

	plan := []string{"--kubelet-version=1.38", "--kubelet-config", config, "-"}
	pod := podDocument("name: p", "nodeName: a, podNetwork: Isolated")
	const missing = " MissingFeature Pod/p NetworkIsolatedPods spec.podNetwork"
	unproven, proven := nodeDocument("a", "")+pod, nodeDocument("a", "NetworkIsolatedPods")+pod
	assert.Equal(t, []string{"warning" + missing}, findings(t, 0, unproven, plan...))
	assert.Empty(t, findings(t, 0, unproven, append(plan, "--runtime=PodNetworkIsolated")...))
	assert.Empty(t, findings(t, 0, proven, plan...))
	assert.Equal(t, []string{"error" + missing}, findings(t, 1, proven, append(plan, "--runtime=PodNetworkIsolated=false")...))

	write(t, dir, "conf.d/off.conf", defaultConfig+"featureGates: {NetworkIsolatedPods: false}")
	plan = append(plan, "--config-dir", filepath.Join(dir, "conf.d"))
	pending := podDocument("name: p", "podNetwork: Isolated")
	for _, input := range []string{proven, pending, nodeDocument("a", "NetworkIsolatedPods") + pending} {
		assert.Equal(t, []string{"error" + missing}, findings(t, 1, input, plan...))
	}
}

func TestPendingPodKeepsANodeWhoseRuntimeIsProven(t *testing.T) {
	config := write(t, t.TempDir(), "config.yaml", defaultConfig+"featureGates: {NetworkIsolatedPods: true}")
	input := nodeDocument("a", "NetworkIsolatedPods, PerPodPIDLimit") + podDocument("name: p", "podNetwork: Isolated, resources: {limits: {pids: 1}}")
	assert.Equal(t, []string{"error MissingFeature Pod/p PerPodPIDLimit spec.resources.limits[pids]"},
		findings(t, 1, input, "--kubelet-version=1.38", "--kubelet-config", config, "-"))
}

func TestUnusableInput(t *testing.T) {
	good := nodeDocument("a", "")
	for input, want := range map[string]string{
		"":                                       "no document",
		good + "---\nkind: [":                    "standard input:4: the YAML cannot be read",
		good + "---\n---\nreplicas: 1":           "standard input:5: it has no kind",
		"{apiVersion: apps/v1, kind: Daemonset}": "misspelt",
		"{apiVersion: v1, kind: Node.}":          "misspelt",
		"{kind: List, items: {a: 1}}":            "not a list",
		"just text":                              "not a Kubernetes object",
		"kind: Pod\nspec: {}":                    "no apiVersion",
		"kind: Pod\nspec: {}\nkind: Service":     "put a line with ---",
		`{"kind": "Pod", "kind": "Service"}`:     "twice",
		`{"kind": 5}`:                            "kind is not text",
		`{"kind": "List", "items": [{"kind": "A", "apiVersion": "v1"}, {`:                          "items[1]",
		`{"items": [7], "kind": "List"}`:                                                           "items[0]: it is not a Kubernetes object",
		podDocument("name: p", "containers: 1"):                                                    "containers",
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}}":                             "Deployment/d: spec.template.spec: it is missing",
		strings.Repeat(`{"kind": "List", "items": [`, 9) + strings.Repeat("]}", 9):                 "nested",
		`{"kind": "Pod", "apiVersion": "v1", "a": "` + strings.Repeat("a", 17<<20) + `"}`:          "16 MiB",
		"a: " + strings.Repeat("a", 64<<20):                                                        "64 MiB",
		"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 10_000) + "]\n": "aliases",
	} {
		code, stdout, stderr := invoke(input, "-")
		assert.Equal(t, 2, code, want)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
	for args, want := range map[string]string{
		"": "--sample", "--nope": "--help", "-o xml -": "text or json", "--release new -": "--release", "missing.yaml": "missing.yaml",
		"--sample -": "no files", "-l a=b -": "needs --kubelet-version", "--kubelet-version 1.37 --runtime Fast": "MountOptions",
		"--kubelet-version 1.37 --host mac": "--host", "--kubelet-version 1.37 -l pool=none " + clusterFile: "none of the 4 nodes",
		"--kubelet-version 1.37 --kubelet-config " + clusterFile: clusterFile, "--kubelet-version 1.37 --config-dir missing": "missing",
		"--kubelet-version 1.37 --kubelet-config=": "it is empty", "--kubelet-version 1.37 --kubelet-config a --kubelet-config b": "given twice",
		"--kubelet-version 1.37 testdata/config.yaml": "give it with --kubelet-config", clusterFile + " -": "standard input: it has no document",
	} {
		code, _, stderr := invoke("", strings.Fields(args)...)
		assert.Equal(t, 2, code, args)
		assert.Contains(t, stderr, want)
	}
	code, stdout, _ := invoke("", "--help")
	assert.Zero(t, code)
	assert.Contains(t, stdout, "--kubelet-version")
	assert.Contains(t, stdout, "cmd/nodefit")
}

func TestAnErrorInADropInNamesIt(t *testing.T) {
	dropIn := write(t, t.TempDir(), "10-cpus.conf", defaultConfig+`reservedSystemCPUs: "0; 1"`)
	args := []string{"--kubelet-version=1.37", "--kubelet-config=testdata/config.yaml", "--config-dir", filepath.Dir(dropIn)}
	assert.Equal(t, []string{"error KubeletConfig KubeletConfiguration/" + dropIn + " reservedSystemCPUs"}, findings(t, 1, "", args...))
	_, stdout, _ := invoke("", args...)
	assert.Regexp(t, `found .*"0; 1"`, stdout)
}

// testdata/released.txt is what the first release printed, for each command line there.
func TestTheReleasedOutputStays(t *testing.T) {
	recorded, err := os.ReadFile("testdata/released.txt")
	require.NoError(t, err)
	runs := strings.Split(string(recorded), "$ preflight ")[1:]
	require.Greater(t, len(runs), 10)
	for _, run := range runs {
		args, want, _ := strings.Cut(run, "\n")
		code, stdout, stderr := invoke("", strings.Fields(args)...)
		assert.Equal(t, want, fmt.Sprintf("%s%sexit %d\n", stdout, stderr, code), args)
	}
}

func FuzzInput(f *testing.F) {
	f.Add(string(sample))
	f.Add(nodeDocument("a", "") + podDocument(`name: "\e[2J\x9b\u202e\n"`, `podNetwork: Isolated, nodeName: "\a"`))
	f.Add(`{"apiVersion":"v1","items":[{"spec":{"hostNetwork":true,"hostUsers":false}}],"kind":"PodList"} [{"kind":"\u001b","apiVersion":"v1"}]`)
	f.Add("kind: PersistentVolume\napiVersion: v1\nspec: {a: &a {b: 1}, a: *a, nodeAffinity: {required: {nodeSelectorTerms: [{}]}}}")
	f.Fuzz(func(t *testing.T, input string) {
		for _, args := range [][]string{{"--all", "-"}, {"-o", "json", "--kubelet-version", "1.35", "-"}} {
			code, stdout, stderr := invoke(input, args...)
			require.False(t, strings.ContainsFunc(stdout+stderr, func(r rune) bool { return r < ' ' && r != '\n' || r >= 0x7f && r < 0xa0 || r == 0x202e }))
			require.True(t, code == 2 || args[0] != "-o" || json.Valid([]byte(stdout)))
		}
	})
}
