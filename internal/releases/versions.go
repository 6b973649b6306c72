// Package releases names the Kubernetes releases in which some behaviour
// changed, and reads a caller's feature gates as one release would.
package releases

import "github.com/nodefit/nodefit/release"

// A new release is added here only when some rule differs in it.
var (
	V132 = release.MustParse("1.32")
	V133 = release.MustParse("1.33")
	V134 = release.MustParse("1.34")
	V135 = release.MustParse("1.35")
	V136 = release.MustParse("1.36")
	V137 = release.MustParse("1.37")
	V138 = release.MustParse("1.38")

	// FirstWithDeclaredFeatures introduced Node Declared Features (KEP-5328).
	FirstWithDeclaredFeatures = V135
)
