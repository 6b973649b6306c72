// Command kubelet shows the part of a kubelet that deals with declared
// features: from a config file to the node's status, admission and an event.
package main

import (
	_ "embed"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

//go:embed config.yaml
var configFile []byte

// printedEvents stands where client-go's recorder would.
type printedEvents struct{}

func (printedEvents) Event(_ runtime.Object, eventType, reason, message string) {
	fmt.Printf("event: %s %s: %s\n", eventType, reason, message)
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	config, err := kubeletconfig.Parse(configFile)
	if err != nil {
		return err
	}
	cfg, err := config.NodeConfiguration(release.MustParse("1.37"))
	if err != nil {
		return err
	}
	k, err := kubelet.New(nil, cfg)
	if err != nil {
		return err
	}
	var node corev1.Node
	k.SetNodeStatus(&node)
	fmt.Println("declares:", node.Status.DeclaredFeatures)

	admit := func(name string, pod *corev1.Pod) {
		if decision := k.Admit(inference.FromPod(pod)); decision.Allowed {
			fmt.Println("admitted:", name)
		} else {
			fmt.Printf("rejected: %s: %s: %s\n", name, decision.Reason, decision.Message)
		}
	}
	web := &corev1.Pod{}
	agent := &corev1.Pod{Spec: corev1.PodSpec{HostNetwork: true, HostUsers: ptr.To(false)}}
	admit("web", web)
	admit("agent", agent)

	resized := web.DeepCopy()
	resized.Spec.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("2")}}
	k.CheckUpdate(web, resized, printedEvents{})

	// The container runtime answers only now.
	if _, err := k.Rediscover(map[features.Capability]bool{features.RuntimeUserNamespacesHostNetwork: true}); err != nil {
		return err
	}
	fmt.Println("status changed:", k.SetNodeStatus(&node))
	admit("agent", agent)
	return nil
}
