// Command autoscaler scales from zero: for each pending pod it picks a node
// group that has no node yet, from the group's kubelet version and config.
package main

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

const header = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

type nodeGroup struct{ name, kubeletVersion, config string }

// The groups are in order of preference.
var groups = []nodeGroup{
	{"legacy", "v1.35.4-eks-3abbec1", header},
	{"typo", "v1.37.2", header + "evictionHard: {memory.available: 100MB}"},
	{"general", "v1.37.2", header},
	{"hardened", "v1.37.2", header + "featureGates: {VolumeBindMountOptions: true}"},
}

var pendingPods = []string{
	`{"metadata": {"name": "trainer"}, "spec": {"containers": [{"restartPolicyRules": [{"action": "RestartAllContainers"}]}]}}`,
	`{"metadata": {"name": "vault"}, "spec": {"containers": [{"volumeMounts": [{"bindMountOptions": ["noexec"]}]}]}}`,
}

func main() {
	fw, controlPlane := framework.Default(), release.MustParse("1.37")
	for _, written := range pendingPods {
		pod, err := inference.FromJSON([]byte(written))
		if err != nil {
			log.Fatal(err)
		}
		required, err := fw.InferForPodScheduling(pod, controlPlane)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s needs %v\n", pod.Meta.Name, required)

		choice := ""
		for _, group := range groups {
			fits, verdict, err := judge(fw, group, required)
			if err != nil {
				verdict = "unusable: " + err.Error()
			}
			fmt.Printf("  %-8s  %s\n", group.name, verdict)
			if fits && choice == "" {
				choice = group.name
			}
		}
		if choice == "" {
			fmt.Println("  => no group is sure to fit")
		} else {
			fmt.Println("  => scale up", choice)
		}
	}
}

func judge(fw *framework.Framework, group nodeGroup, required matching.Set) (fits bool, verdict string, err error) {
	version, err := release.Parse(group.kubeletVersion)
	if err != nil {
		return false, "", err
	}
	config, err := kubeletconfig.Parse([]byte(group.config))
	if err != nil {
		return false, "", err
	}
	predicted, err := config.NodeConfiguration(version)
	if err != nil {
		return false, "", err
	}

	// A real autoscaler hands this template node to its scheduler simulation.
	var template corev1.Node
	if err := fw.FillNode(&template, predicted); err != nil {
		return false, "", err
	}
	if result, err := fw.MatchNode(required, &template); err != nil || result.IsMatch() {
		return result.IsMatch(), "fits", err
	}

	explanation, err := fw.ExplainNode(required, predicted)
	if explanation.DependsOnRuntime() {
		return false, "depends on its runtime: " + explanation.String(), err
	}
	return false, "no: " + explanation.String(), err
}
