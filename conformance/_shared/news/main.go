// Command news lists the declared features and the scheduler plugins of the
// release that it is built with. conformance/add-release compares two such lists.
package main

import (
	"fmt"

	ndffeatures "k8s.io/component-helpers/nodedeclaredfeatures/features"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
)

func main() {
	for _, feature := range ndffeatures.AllFeatures {
		fmt.Println("feature", feature.Name())
	}
	for name := range plugins.NewInTreeRegistry() {
		fmt.Println("plugin", name)
	}
}
