package kubeletconfig

import (
	"errors"
	"slices"

	"github.com/nodefit/nodefit/release"
)

// useGates takes the gates of the flags, and those of a tree over them.
func (r *resolver) useGates(tree map[string]any) {
	written, _ := tree["featureGates"].(map[string]any)
	r.overrides = make(map[string]bool, len(written))
	for _, layer := range []map[string]any{r.flags.gates, written} {
		for name, on := range layer {
			r.overrides[name] = on == true
		}
	}
	r.gates = release.KubeletGates(r.version, r.overrides)
}

// checkGates reports each bad gate once, however many layers have it.
func (r *resolver) checkGates(when string, source Source) {
	r.under(ruleGates)
	var joined interface{ Unwrap() []error }
	if errors.As(r.gates.Validate(), &joined) {
		for _, err := range joined.Unwrap() {
			var bad *release.GateError
			if !errors.As(err, &bad) || r.reportedGates[bad.Message] {
				continue
			}
			r.reportedGates[bad.Message] = true
			found := r.fail(keyPath("featureGates", bad.Gate), Reason(bad.Reason), "%s%s", when, bad.Problem).remedy("%s", bad.Remedy).from(source)
			found.hasSubject = true
			if gate, _ := r.gates.Lookup(bad.Gate); bad.Reason == release.ReasonMissingDependency {
				found.given(r.switchable(slices.DeleteFunc(gate.Dependencies, r.gates.Enabled)...)...)
			}
		}
	}
	for name := range r.overrides {
		if _, known := r.gates.Lookup(name); !known && r.version != r.nearest && !r.reportedGates[name] {
			r.reportedGates[name] = true
			r.warn(keyPath("featureGates", name), ReasonUnknownGate, "is not a gate in %s", r.nearest).
				remedy("check that %s has it, or the kubelet will not start", r.version).from(source)
		}
	}
}

// switchable returns the paths of those gates that a configuration could set to either value.
func (r *resolved) switchable(gates ...string) (paths []string) {
	for _, name := range gates {
		if gate, exists := r.gates.Lookup(name); exists && !gate.Locked {
			paths = append(paths, keyPath("featureGates", name))
		}
	}
	return paths
}
