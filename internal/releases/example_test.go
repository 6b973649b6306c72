package releases_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	fmt.Println(releases.DeclaredFeaturesEnabled(release.MustParse("1.35"), nil))
	// The caller's gates are all off, but this one is locked.
	fmt.Println(releases.DeclaredFeaturesEnabled(release.MustParse("1.37"), release.FeatureGates{}))
	// Output:
	// false <nil>
	// true <nil>
}
