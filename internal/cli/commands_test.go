package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const configHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func TestExplain(t *testing.T) {
	for _, name := range []string{"Pod/default/trainer", "po/trainer", "pods/trainer", "default/trainer", "trainer"} {
		o := invokeJSON(t, 1, "", "explain", name, pending)
		assert.Equal(t, pendingFindings[7:8], o.brief())
		assert.Contains(t, string(o.Result), `{"nodes":["gpu-a"],"answer":"No","checks":{"NodeDeclaredFeatures":"No"}},{"nodes":["general-a","general-b"]`)
		assert.Contains(t, string(o.Result), `"nearestMisses":[{"node":"gpu-a"`)
	}
	assert.Contains(t, invoke("", "explain", "rootless", pending).stdout, "gpu-a (bound)")
	assert.Contains(t, invoke("", "explain", "ds/agent", pending).stdout, "fits 3 of 4 nodes")
	assert.Empty(t, invokeJSON(t, 0, "", "explain", "deploy/api", pending).Findings)
	input := node("a", "") + workload("Deployment", "web", cpu("1")) + workload("StatefulSet", "web", cpu("1"))
	assert.Contains(t, invoke(input, "explain", "web", "-").stderr, "Deployment/web, StatefulSet/web")
}

func TestDrain(t *testing.T) {
	bare := "---\n{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {nodeName: a, " + cpu("0") + "}}\n"
	input := node("a", "") + node("b", "") + bare + pod("kept", "Running", "nodeName: b, "+cpu("2")) +
		pod("large", "Running", "nodeName: a, "+cpu("2")) + pod("urgent", "Running", "priority: 5, nodeName: a, "+cpu("1"))
	for _, nodes := range []string{"a", "node/a", "--selector=kubernetes.io/hostname=a"} {
		o := invokeJSON(t, 1, input, "drain", nodes, "-")
		assert.Equal(t, []string{"error NotRecreated Pod/bare", "error Stranded Pod/large NodeResourcesFit"}, o.brief())
		assert.Contains(t, string(o.Result), `{"object":"Pod/urgent","from":"a","fate":"Moves","to":"b"}`)
		assert.Contains(t, o.Summary.Notes[0], "PodDisruptionBudgets")
	}
	assert.Len(t, invokeJSON(t, 1, input, "drain", "a", "b", "-").Findings, 4, "no node is left")
	assert.Empty(t, invokeJSON(t, 0, "", "drain", "web-1", "--sample").Findings)
}

func TestKubelet(t *testing.T) {
	dir := t.TempDir()
	config := write(t, dir, "config.yaml", configHeader+"kubeReserved:\n  cpu: 1500m\n")
	args := []string{"kubelet", "--kubelet-version=1.37", config}
	o := invokeJSON(t, 0, "", append(args, "--machine=cpu=4,memory=8Gi", "--", "--node-labels=pool=web")...)
	assert.Regexp(t, `"starts":"Yes".*"pool":"web".*"allocatable":\{"cpu":"2500m"`, string(o.Result))

	o = invokeJSON(t, 1, "", append(args, "--machine=cpu=1,memory=8Gi")...)
	assert.Equal(t, fmt.Sprint(config, 4), fmt.Sprint(o.Findings[0].File, o.Findings[0].Line))
	assert.Contains(t, string(o.Result), `"starts":"No"`)

	dropIn := write(t, dir, "conf.d/10-cpus.conf", configHeader+`reservedSystemCPUs: "0; 1"`)
	f := invokeJSON(t, 1, "", append(args, "--config-dir", filepath.Dir(dropIn))...).Findings[0]
	assert.Equal(t, fmt.Sprint(dropIn, 3), fmt.Sprint(f.File, f.Line))
	assert.Contains(t, f.Problem, `"0; 1"`)

	f = invokeJSON(t, 1, "", "kubelet", "--kubelet-version=1.37", "--", "--network-plugin=cni").Findings[0]
	assert.Equal(t, "KubeletConfiguration/flags --network-plugin", f.Object+" "+f.Path)

	unit := write(t, dir, "kubelet.service", "[Service]\nExecStart=/usr/bin/kubelet --v=2 # verbose\n")
	f = invokeJSON(t, 1, "", "kubelet", "--kubelet-version=1.37", unit).Findings[0]
	assert.Empty(t, f.Path)
	assert.Contains(t, f.Remedy, "move the comment to a line of its own")
}

const twoPools = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: small}
spec:
  kubelet:
    maxPods: 20
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: broken}
spec:
  kubelet:
    maxPods: -1
`

func TestKubeletJudgesEachPool(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "pools.yaml", twoPools)
	write(t, dir, "README.md", "# Pools")
	args := []string{"kubelet", "--kubelet-version=1.37", "--machine=cpu=2,memory=4Gi", dir}
	o := invokeJSON(t, 1, "", args...)
	require.Len(t, o.Findings, 2)
	assert.Equal(t, "KubeletConfig 13 PartialSettings", fmt.Sprint(o.Findings[0].Reason, " ", o.Findings[0].Line, " ", o.Findings[1].Reason))
	assert.NotContains(t, string(o.Result), `"Yes"`)
	assert.Len(t, o.Summary.PassedOverFiles, 1)

	o = invokeJSON(t, 1, "", append(args, "--base", write(t, t.TempDir(), "base.json", `{"kubeletconfig": {"kubeReserved": {"cpu": "1"}}}`))...)
	assert.Len(t, o.Findings, 1)
	assert.Regexp(t, `"allocatable":\{"cpu":"1",.*"pods":"20"`, string(o.Result))
}

func TestUpgrade(t *testing.T) {
	cluster := node("a", declaresIt) + node("b", "") + pod("trainer", "Running", "nodeName: a, "+restartsAll) + pod("busy", "Running", "nodeName: b, "+cpu("2")) + pod("other", "Running", "nodeName: b, "+cpu("1500m")) +
		workload("Deployment", "needy", restartsAll) + workload("Deployment", "huge", cpu("9"))
	const broken = "error NoNodeCanRun Deployment/huge NodeResourcesFit already"
	upgrade := func(code int, args ...string) output {
		t.Helper()
		return invokeJSON(t, code, cluster, append([]string{"upgrade", "-"}, args...)...)
	}
	assert.Equal(t, []string{broken}, upgrade(1, "--kubelet-version=1.38").brief())
	assert.Empty(t, upgrade(0, "--kubelet-version=1.35", "-l", "kubernetes.io/hostname=b", "--ignore=Deployment/huge").Findings)
	assert.Equal(t, []string{"error VersionSkew Node/a", "error VersionSkew Node/b", broken}, upgrade(1, "--kubelet-version=1.38", "--release=1.37").brief())

	rollback := upgrade(1, "--kubelet-version=1.35")
	assert.Equal(t, []string{"error NoNodeCanRun Deployment/needy NodeDeclaredFeatures", "error MissingFeature Pod/trainer", broken, "warning StaleFeatures Node/a"}, rollback.brief())
	assert.Contains(t, string(rollback.Result), `"featuresLost":["RestartAllContainersOnContainerExits"]`)

	assert.Contains(t, invokeJSON(t, 1, "", "upgrade", pending, "--kubelet-version=1.37", "-l", "pool=general").brief(), pendingFindings[4]+" already")

	dir := t.TempDir()
	reserved := upgrade(1, "--kubelet-version=1.37", "--kubelet-config", write(t, dir, "one.yaml", configHeader+"kubeReserved: {cpu: '1'}"))
	assert.Equal(t, []string{"error NodeOvercommitted Node/b NodeResourcesFit", broken}, reserved.brief())
	assert.Contains(t, string(reserved.Result), `"cpu":{"before":"4","after":"3"}`)
	assert.Contains(t, upgrade(1, "--kubelet-version=1.37", "--kubelet-config", write(t, dir, "five.yaml", configHeader+"kubeReserved: {cpu: '5'}")).Findings[0].Problem, "would not start")

	stops := upgrade(1, "--kubelet-version=1.36", "--kubelet-config", write(t, dir, "gate.yaml", configHeader+"featureGates: {VolumeBindMountOptions: true}\nmaxPods: -1"))
	var settings []string
	for _, f := range stops.Findings {
		settings = append(settings, fmt.Sprint(f.Path, " ", f.Already))
	}
	assert.Subset(t, settings, []string{"featureGates[VolumeBindMountOptions] false", "maxPods true"})
	assert.Contains(t, stops.brief(), broken)

	pools := write(t, dir, "pools.yaml", twoPools)
	assert.Contains(t, invoke(cluster, "upgrade", "-", "--kubelet-version=1.37", "--kubelet-config", pools).stderr, "--pool")
	for _, file := range []string{pools, filepath.Join(dir, "one.yaml")} {
		assert.Contains(t, upgrade(2, "--kubelet-version=1.37", file).Findings[0].Remedy, "--kubelet-config")
	}
}

func TestFormatsForCI(t *testing.T) {
	name := write(t, t.TempDir(), "a, b: 100%.yaml", node("a", "")+pod(`"p%0A\n::error::[x](y)"`, "Pending", cpu("5")))
	lines := strings.Split(strings.TrimSpace(invoke("", "check", "-o", "github", name).stdout), "\n")
	require.Len(t, lines, 2)
	assert.Contains(t, lines[0], `a%2C b%3A 100%25.yaml,line=5,title=Unschedulable::Pod/p%250A\n::error::`)

	var log struct {
		Version string
		Runs    []struct {
			Results []struct {
				RuleID, Level string
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(invoke("", "check", "-o", "sarif", name).stdout), &log))
	result := log.Runs[0].Results[0]
	assert.Equal(t, "2.1.0 Unschedulable error 5", fmt.Sprint(log.Version, " ", result.RuleID, " ", result.Level, " ", result.Locations[0].PhysicalLocation.Region.StartLine))
	assert.Regexp(t, `^file:///.*/a,%20b:%20100%25.yaml$`, result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	assert.Contains(t, result.Message.Text, `[x\](y)`)

	assert.Contains(t, invoke("{", "check", "-o", "sarif", "-").stdout, `"executionSuccessful":false`)
}
