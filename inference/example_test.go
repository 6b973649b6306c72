package inference_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	privileged := inference.AnyOf(
		inference.SpecField("hostPID"),
		inference.Containers(inference.AllContainers, "securityContext.privileged", func(c *corev1.Container) bool {
			return c.SecurityContext != nil && c.SecurityContext.Privileged != nil && *c.SecurityContext.Privileged
		}),
	)
	pod, err := inference.FromJSON([]byte(`{"spec": {"hostPID": true, "containers": [{}, {"securityContext": {"privileged": true}}]}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(privileged.Paths(pod, release.Latest()))
	// Output: [spec.hostPID spec.containers[1].securityContext.privileged]
}

func ExampleFromTemplate() {
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{HostNetwork: true}}
	fmt.Println(inference.SpecField("hostNetwork").Matches(inference.FromTemplate(template), release.Latest()))
	// Output: true
}
