package cli_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/nodefit/nodefit/internal/cli"
)

func runPrinting(args string) {
	code := cli.Main(context.Background(), strings.Fields(args), cli.Streams{Out: os.Stdout, Err: os.Stdout})
	fmt.Println("exit", code)
}

func Example_check() {
	runPrinting("nodefit check --sample --release 1.37")
	// Output:
	// WARNING    Deployment/shop/search  NoRoom
	//   file     sample.yaml:90
	//   field    spec.template.spec.containers[0].resources.requests[cpu]
	//   found    a new pod would not fit any of the 3 nodes today
	//            2 nodes: too little free CPU
	//            1 node: untolerated taint batch
	//   nearest  web-1: the pod needs 3 CPU; 2.42 of 3.92 are free
	//   remedy   lower the request, move other pods away, or add a node
	//
	// WARNING    Deployment/shop/search  DeprecatedLabel
	//   file     sample.yaml:85
	//   field    spec.template.spec.nodeSelector[beta.kubernetes.io/os]
	//   found    beta.kubernetes.io/os is deprecated since v1.14
	//   remedy   use "kubernetes.io/os" instead
	//
	// Read: 1 Deployment, 3 Node, 3 Pod.
	// Assumed the default scheduler profile, and default kubelet settings where a Node does not show them.
	// 0 errors, 2 warnings.
	// exit 0

}

func Example_explain() {
	runPrinting("nodefit explain deploy/search --sample --release 1.37")
	// Output:
	// Deployment/shop/search fits 0 of 3 nodes.
	//
	// NODES         FITS  TaintToleration  NodeResourcesFit
	// batch-1       No    No               -
	// web-1, web-2  No    -                No
	// A dash passes, and so does every check that is not shown.
	//
	// On web-1:
	//   found    the pod needs 3 CPU; 2.42 of 3.92 are free
	//   field    spec.template.spec.containers[0].resources.requests[cpu]
	//   remedy   lower the request, move other pods away, or add a node
	//
	// On batch-1:
	//   found    the node has the taint batch:NoSchedule, which the pod does not tolerate
	//   field    spec.template.spec.tolerations
	//   remedy   add a toleration for it, or remove the taint from the node
	//
	// WARNING    Deployment/shop/search  DeprecatedLabel
	//   file     sample.yaml:85
	//   field    spec.template.spec.nodeSelector[beta.kubernetes.io/os]
	//   found    beta.kubernetes.io/os is deprecated since v1.14
	//   remedy   use "kubernetes.io/os" instead
	//
	// Read: 1 Deployment, 3 Node, 3 Pod.
	// Assumed the default scheduler profile, and default kubelet settings where a Node does not show them.
	// 0 errors, 2 warnings.
	// exit 0

}
