package nodefit_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

func requesting(name, cpu string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}}}
	pod.Name, pod.Spec.Containers[0].Resources.Requests = name, fixture.Amounts("cpu", cpu)
	return pod
}

// smallCluster has a node that is nearly full, and one that is cordoned.
func smallCluster() []runtime.Object {
	general, spare, db := fixture.Node("general"), fixture.Node("spare"), requesting("db-0", "2720m")
	general.Status.Allocatable = fixture.Amounts("cpu", "3920m", "pods", "110")
	spare.Status.Allocatable, spare.Spec.Unschedulable, db.Spec.NodeName = general.Status.Allocatable, true, "general"
	return []runtime.Object{general, spare, db}
}

func Example() {
	objects, pod := smallCluster(), requesting("web", "2")

	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	if err != nil {
		log.Fatal(err)
	}
	for _, obj := range objects { // nodes, pods, volumes and so on, in any order
		if err := cluster.Upsert(obj); err != nil {
			log.Fatal(err)
		}
	}
	survey, err := cluster.Survey(inference.FromPod(pod))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(survey)
	// Output:
	// the pod fits 0 of 2 nodes
	//   1 node: too little free CPU (NodeResourcesFit)
	//   1 node: cordoned (NodeUnschedulable)
	// the nearest miss is general
	//   NodeResourcesFit (spec.containers[0].resources.requests[cpu]): the pod needs 2 CPU; 1.2 of 3.92 are free; lower the request, move other pods away, or add a node
}

func Example_declaredFeatures() {
	node, pod := fixture.Node("old"), requesting("web", "1")
	pod.Spec.Resources = &corev1.ResourceRequirements{Requests: fixture.Amounts("cpu", "1")}
	resized := pod.DeepCopy()
	resized.Spec.Resources.Requests = fixture.Amounts("cpu", "2")

	fw := framework.Default()
	declared, err := fw.DiscoverNodeFeatures(features.NodeConfiguration{Version: release.MustParse("1.35")})
	if err != nil {
		log.Fatal(err)
	}
	node.Status.DeclaredFeatures = declared
	required, err := fw.InferForPodUpdate(inference.FromPod(pod), inference.FromPod(resized), release.MustParse("1.37"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fw.MatchNode(required, node))
	// Output: lacks [InPlacePodLevelResourcesVerticalScaling] <nil>
}
