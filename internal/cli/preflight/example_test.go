package preflight

import (
	"fmt"
	"os"

	"github.com/nodefit/nodefit/internal/cli"
)

func Example() {
	fmt.Println("exit", Main([]string{"--sample", "--release", "1.37"}, cli.Streams{Out: os.Stdout, Err: os.Stdout}))
	// Output:
	// Release 1.37.
	// Only declared features are judged, not resources or selectors.
	//
	// WARNING    Deployment/shop/storefront
	//   field    spec.template.spec.nodeSelector[beta.kubernetes.io/os]
	//   found    beta.kubernetes.io/os is deprecated since v1.14
	//   remedy   use "kubernetes.io/os" instead
	//
	// INFO       Pod/ml/trainer
	//   field    spec.containers[0].restartPolicyRules[0].action
	//   feature  RestartAllContainersOnContainerExits
	//   found    node batch-1 declares it
	//
	// Checked 2 nodes and 2 workloads: 1 with needs, 0 of them unmet.
	// 0 errors, 1 warning.
	// exit 0
}

func Example_rollback() {
	fmt.Println("exit", Main([]string{"--sample", "--release", "1.37", "--kubelet-version", "1.35", "--selector", "pool=batch"}, cli.Streams{Out: os.Stdout, Err: os.Stdout}))
	// Output:
	// Release 1.37.
	// Only declared features are judged, not resources or selectors.
	//
	// ERROR      Pod/ml/trainer
	//   field    spec.containers[0].restartPolicyRules[0].action
	//   feature  RestartAllContainersOnContainerExits
	//   found    node batch-1 would not declare it with kubelet 1.35
	//   remedy   turn on feature gates NodeDeclaredFeatures, RestartAllContainersOnContainerExits (on by default from 1.36)
	//
	// WARNING    Deployment/shop/storefront
	//   field    spec.template.spec.nodeSelector[beta.kubernetes.io/os]
	//   found    beta.kubernetes.io/os is deprecated since v1.14
	//   remedy   use "kubernetes.io/os" instead
	//
	// Kubelet 1.35 would start, and declare no feature.
	// Checked 1 of 2 nodes with it, and 2 workloads.
	// 1 error, 1 warning.
	// exit 1
}
