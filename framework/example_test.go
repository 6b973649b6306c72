package framework_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	fw := framework.Default()
	ownUsers := false
	pod := &corev1.Pod{Spec: corev1.PodSpec{HostNetwork: true, HostUsers: &ownUsers}}
	required, err := fw.InferForPodScheduling(inference.FromPod(pod), release.MustParse("1.37"))
	if err != nil {
		log.Fatal(err)
	}
	// This node does not exist yet: it is only a kubelet version.
	why, err := fw.ExplainNode(required, features.NodeConfiguration{Version: release.MustParse("v1.36.2-eks-abc123")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(why)
	// Output:
	// UserNamespacesHostNetworkSupport: turn on feature gate UserNamespacesHostNetworkSupport; check that the container runtime supports UserNamespacesHostNetwork
}

func ExampleFramework_MatchNode() {
	fw, v137 := framework.Default(), release.MustParse("1.37")
	pod, err := inference.FromJSON([]byte(`{"spec": {"containers": [{"volumeMounts": [{"bindMountOptions": ["noexec"]}]}]}}`))
	if err != nil {
		log.Fatal(err)
	}
	required, _ := fw.InferForPodScheduling(pod, v137)

	var node corev1.Node
	if err := fw.FillNode(&node, features.NodeConfiguration{Version: v137}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(fw.MatchNode(required, &node))
	fmt.Println(fw.ExplainPod(pod, v137))
	// Output:
	// lacks [VolumeBindMountOptions] <nil>
	// VolumeBindMountOptions (spec.containers[0].volumeMounts[0].bindMountOptions) <nil>
}
