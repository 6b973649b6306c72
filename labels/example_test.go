package labels_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/labels"
)

func ExampleMigrate() {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: map[string]string{"beta.kubernetes.io/os": "linux"}}}

	migrated, report, err := labels.Migrate(pod)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Changed[0])
	fmt.Println(migrated.Spec.NodeSelector)
	// Output:
	// spec.nodeSelector[beta.kubernetes.io/os]: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead
	// map[kubernetes.io/os:linux]
}

func ExampleNormalizeNodeLabels() {
	normalized, _ := labels.NormalizeNodeLabels(map[string]string{"beta.kubernetes.io/arch": "arm64", "pool": "web"})
	fmt.Println(normalized)
	// Output: map[kubernetes.io/arch:arm64 pool:web]
}
