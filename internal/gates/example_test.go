package gates_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/gates"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	fmt.Println(gates.FrameworkEnabled(release.MustParse("1.35"), nil))
	// The caller's gates are all off, but this one is locked.
	fmt.Println(gates.FrameworkEnabled(release.MustParse("1.37"), release.FeatureGates{}))
	// Output:
	// false <nil>
	// true <nil>
}
