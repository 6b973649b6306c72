package matching_test

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
)

func ExampleMatch() {
	fmt.Println(matching.Match(matching.NewSet("FastDisk", "Sandbox"), []string{"Sandbox", "Other"}))
	// Output: lacks [FastDisk]
}

func ExampleIndex() {
	nodes := fixture.Fleet(4, 3, []string{"FastDisk", "Sandbox"})
	required := matching.NewSet("FastDisk", "Sandbox")

	index := matching.NewIndex()
	for _, node := range nodes {
		index.Upsert(node) // from an informer's add and update handlers
	}
	fmt.Println(index.Count(required), slices.Collect(index.Nodes(required)))
	fmt.Println(index.Summarize(required))
	// Output:
	// 2 [node-000000 node-000003]
	// 2 of 4 nodes: 1 lacks FastDisk, 1 lacks Sandbox
}

func ExampleValidateDeclaredFeatures() {
	for _, err := range matching.ValidateDeclaredFeatures([]string{"B", "A", "A", "Acme/disk", "lower"}, nil) {
		fmt.Println(err.Field, err.Type)
	}
	// Output:
	// status.declaredFeatures[1] Invalid value
	// status.declaredFeatures[2] Duplicate value
	// status.declaredFeatures[4] Invalid value
}
