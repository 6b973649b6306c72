package release_test

import (
	"fmt"

	"github.com/nodefit/nodefit/release"
)

func ExampleParse() {
	v, err := release.Parse("v1.41.2-eks-abc123")
	fmt.Println(v, err, v.IsKnown(), v.Nearest() == release.Latest())
	// Output: 1.41 <nil> false true
}

func ExampleGates() {
	gates := release.Gates(release.MustParse("1.37"), map[string]bool{"SidecarContainers": true})
	fmt.Println(gates.Enabled("NodeDeclaredFeatures"))
	fmt.Println(gates.Validate())
	// Output:
	// true
	// feature gate SidecarContainers was removed in 1.37; remove it
}

type (
	feature       string
	componentGate map[feature]bool
)

func (g componentGate) Enabled(name feature) bool { return g[name] }

func ExampleAdapt() {
	gate := release.Adapt(componentGate{"MemoryQoS": true})
	fmt.Println(gate.Enabled("MemoryQoS"))
	// Output: true
}
