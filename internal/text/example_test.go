package text_test

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/text"
)

func Example() {
	fmt.Println(text.Printable("a\x1b[2J"), text.Count(2, "node"))
	fmt.Println("unknown" + text.DidYouMean("maxpod", slices.Values([]string{"port", "maxPods"})))
	// Output:
	// a\x1b[2J 2 nodes
	// unknown; did you mean maxPods?
}
