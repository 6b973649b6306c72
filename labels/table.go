// Package labels finds deprecated node labels, and migrates away from them.
//
// [Scan] finds them in an object, with exact paths, and [Migrate] returns a
// copy that uses their replacements. The Get functions return the API server's
// own warnings. No function changes its arguments, and all accept nil.
//
// # Live objects
//
// Migrate rewrites manifests, and does not know whether the result can be
// applied. The API server lets you change a workload's template (which rolls
// its pods) and a RuntimeClass. Of a Pod it lets you only add a toleration. Of a Job it lets you change only
// the node selector, the node affinity and the tolerations, and only while the Job is suspended. In a
// PersistentVolume's node affinity it lets you rename a beta label, and not drop one. Recreate an object that
// needs more.
package labels

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/release"
)

// Deprecation is a deprecated node label.
type Deprecation struct {
	Key   string
	Since release.Version
	// Replacement is empty if no label takes its place.
	Replacement string
}

const preferAvoidPods = "scheduler.alpha.kubernetes.io/preferAvoidPods"

var deprecations = []Deprecation{
	{"app.kubernetes.io/created-by", release.MustParse("1.9"), ""},
	{"beta.kubernetes.io/arch", release.MustParse("1.14"), "kubernetes.io/arch"},
	{"beta.kubernetes.io/instance-type", release.MustParse("1.17"), "node.kubernetes.io/instance-type"},
	{"beta.kubernetes.io/os", release.MustParse("1.14"), "kubernetes.io/os"},
	{"failure-domain.beta.kubernetes.io/region", release.MustParse("1.17"), "topology.kubernetes.io/region"},
	{"failure-domain.beta.kubernetes.io/zone", release.MustParse("1.17"), "topology.kubernetes.io/zone"},
	{"node-role.kubernetes.io/master", release.MustParse("1.20"), "node-role.kubernetes.io/control-plane"},
	{preferAvoidPods, release.MustParse("1.22"), ""},
}

// Deprecations returns the deprecated node labels, sorted by key.
func Deprecations() []Deprecation { return slices.Clone(deprecations) }

func lookup(key string) (Deprecation, bool) {
	for _, d := range deprecations {
		if d.Key == key {
			return d, true
		}
	}
	return Deprecation{}, false
}

func (d Deprecation) since() string { return "deprecated since v" + d.Since.String() }

// advice is in the API server's format.
func (d Deprecation) advice() string {
	if d.remedy() == "" {
		return d.since()
	}
	return d.since() + "; " + d.remedy()
}

// remedy is empty for a key that nothing replaces.
func (d Deprecation) remedy() string {
	switch {
	case d.Replacement != "":
		return fmt.Sprintf("use %q instead", d.Replacement)
	case d.Key == preferAvoidPods:
		return "use Taints and Tolerations instead"
	}
	return ""
}
