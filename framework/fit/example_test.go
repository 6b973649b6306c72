package fit_test

import (
	"errors"
	"fmt"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

func requesting(name, cpu string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}
	pod.Spec.Containers = []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse(cpu)}}}}
	return pod
}

func smallNode(name string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"kubernetes.io/os": "linux"}}}
	node.Status.Allocatable = corev1.ResourceList{"cpu": resource.MustParse("3920m"), "pods": resource.MustParse("110")}
	return node
}

// exampleObjects has a node that is nearly full, and one that is cordoned.
func exampleObjects() []runtime.Object {
	cordoned, db := smallNode("spare"), requesting("db-0", "2720m")
	cordoned.Spec.Unschedulable, db.Spec.NodeName = true, "general"
	return []runtime.Object{smallNode("general"), cordoned, db}
}

func ExampleCluster_Check() {
	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	for _, obj := range exampleObjects() {
		err = errors.Join(err, cluster.Upsert(obj))
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cluster.Check(inference.FromPod(requesting("web", "1")), "general"))
	fmt.Println(cluster.Check(inference.FromPod(requesting("web", "1")), "spare"))
	// Output:
	// Yes <nil>
	// No
	//   NodeUnschedulable (spec.tolerations): the node is cordoned; run kubectl uncordon on the node <nil>
}

func ExampleCheckNode() {
	pod := requesting("web", "1")
	pod.Spec.OS = &corev1.PodOS{Name: corev1.Windows}

	verdict, err := fit.CheckNode(fit.Options{Release: release.Latest()}, inference.FromPod(pod), smallNode("general"), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, reason := range verdict.Reasons {
		fmt.Println(reason.Answer, "from the", reason.By, "because", reason.Problem)
	}
	// Output: No from the Kubelet because the pod is for windows, and the node runs linux
}

func ExampleCheck() {
	noSpot := fit.Check{Name: "NoSpot", Prepare: func(pod inference.PodInfo) func(fit.NodeInfo) []fit.Reason {
		if pod.Meta.Labels["tier"] != "critical" {
			return nil
		}
		return func(node fit.NodeInfo) []fit.Reason {
			if node.Labels().Get("capacity-type") != "spot" {
				return nil
			}
			return []fit.Reason{{Problem: "it is a spot instance", Remedy: "use an on-demand node"}}
		}
	}}
	opts := fit.Options{Release: release.Latest(), Checks: []fit.Check{noSpot}, Skip: []string{"SchedulingGates"}}

	pod, node := requesting("db", "1"), smallNode("cheap")
	pod.Labels, node.Labels["capacity-type"] = map[string]string{"tier": "critical"}, "spot"
	fmt.Println(fit.CheckNode(opts, inference.FromPod(pod), node, nil))
	// Output:
	// No
	//   NoSpot: it is a spot instance; use an on-demand node <nil>
}

func ExampleCluster_PodFrom() {
	cluster, _ := fit.NewCluster(fit.Options{Release: release.Latest()})
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"cpu": resource.MustParse("2")}}}}

	template, err := fit.TemplateOf(deployment)
	if err != nil {
		log.Fatal(err)
	}
	pod, admission, err := cluster.PodFrom(template)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(admission.Answer, pod.Spec.Containers[0].Resources.Requests.Cpu(), pod.Spec.Tolerations[0].Key)
	// Output: Yes 2 node.kubernetes.io/not-ready
}

func ExampleCluster_Fork() {
	cluster, _ := fit.NewCluster(fit.Options{Release: release.Latest()})
	newNode, daemonSets := smallNode("new"), []runtime.Object{}
	pending := []inference.PodInfo{inference.FromPod(requesting("web-0", "2")), inference.FromPod(requesting("web-1", "1"))}

	fork := cluster.Fork()
	if _, err := fork.AddNode(newNode, daemonSets...); err != nil {
		log.Fatal(err)
	}
	placements, err := fork.Place(pending...)
	if err != nil {
		log.Fatal(err)
	}
	for _, placement := range placements {
		fmt.Println(placement)
	}
	fmt.Println(len(cluster.Nodes()), "nodes in the original")
	// Output:
	// default/web-0 goes to new
	// default/web-1 goes to new
	// 0 nodes in the original
}

func ExampleCluster_CheckResize() {
	pod := requesting("web", "1")
	pod.Spec.NodeName = "general"
	cluster, err := fit.NewCluster(fit.Options{Release: release.MustParse("1.37")})
	if err != nil {
		log.Fatal(err)
	}
	for _, obj := range append(exampleObjects(), pod) {
		if err := cluster.Upsert(obj); err != nil {
			log.Fatal(err)
		}
	}

	resized := pod.DeepCopy()
	resized.Spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("2")
	resize, err := cluster.CheckResize(inference.FromPod(pod), inference.FromPod(resized))
	if err != nil {
		log.Fatal(err)
	}
	largest, err := cluster.MaxRequests(inference.FromPod(pod), "app")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resize.Outcome, resize.Reasons[0].Summary, largest.Cpu())
	// Output: Deferred too little free CPU 1200m
}
