// Command autoscaler scales from zero: it tries each node group on a fork of the
// cluster, with nodes that exist only as a kubelet version, a config and a size.
package main

import (
	"fmt"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

const header = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

type nodeGroup struct{ name, kubeletVersion, config, cpu string }

// The groups are in order of preference.
var groups = []nodeGroup{
	{"legacy", "v1.35.4-eks-3abbec1", header, "8"},
	{"typo", "v1.37.2", header + "evictionHard: {memory.available: 100MB}", "8"},
	{"small", "v1.37.2", header, "2"},
	{"general", "v1.37.2", header, "8"},
}

func requesting(cpu string) corev1.PodTemplateSpec {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: requests}}}}}
}

func main() {
	// A real autoscaler adds the cluster to its informers as their event handler.
	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	if err != nil {
		log.Fatal(err)
	}
	logAgent := &appsv1.DaemonSet{Spec: appsv1.DaemonSetSpec{Template: requesting("500m")}}
	logAgent.Name = "log-agent"

	trainer := requesting("2")
	trainer.Spec.Containers[0].RestartPolicyRules = []corev1.ContainerRestartRule{{Action: "RestartAllContainers"}}
	var pending []inference.PodInfo
	for range 4 {
		pending = append(pending, inference.FromTemplate(&trainer))
	}

	for _, group := range groups {
		nodes, err := nodesNeeded(cluster.Fork(), group, logAgent, pending)
		if err != nil {
			fmt.Printf("%s: %v\n", group.name, err)
			continue
		}
		fmt.Printf("%s: scale up by %d\n", group.name, nodes)
		return
	}
}

// nodesNeeded adds nodes of one group to a fork until every pod has a place.
func nodesNeeded(fork *fit.Cluster, group nodeGroup, daemonSet *appsv1.DaemonSet, pending []inference.PodInfo) (int, error) {
	predictor, err := predictorOf(group)
	if err != nil {
		return 0, err
	}
	capacity := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(group.cpu), corev1.ResourceMemory: resource.MustParse("16Gi")}
	for added := 1; ; added++ {
		node, err := predictor.Node(fmt.Sprint(group.name, "-", added), capacity)
		if err != nil {
			return 0, err
		}
		if _, err := fork.AddNode(node, daemonSet); err != nil {
			return 0, err
		}
		placements, err := fork.Place(pending...)
		if err != nil {
			return 0, err
		}
		var leftOver []inference.PodInfo
		for i, placement := range placements {
			if placement.Node == "" {
				leftOver = append(leftOver, pending[i])
			}
		}
		switch len(leftOver) {
		case 0:
			return added, nil
		case len(pending):
			return 0, fmt.Errorf("a new node does not help: %v", placements[0].Survey.Verdict(node.Name).Reasons[0])
		}
		pending = leftOver
	}
}

func predictorOf(group nodeGroup) (*kubelet.Predictor, error) {
	version, err := release.Parse(group.kubeletVersion)
	if err != nil {
		return nil, err
	}
	config, err := kubeletconfig.Parse([]byte(group.config))
	if err != nil {
		return nil, err
	}
	return kubelet.NewPredictor(nil, config, version)
}
