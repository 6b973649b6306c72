package framework

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// DiscoverNodeFeatures returns what a kubelet with this configuration
// declares, sorted as status.declaredFeatures must be. A feature that needs an
// unknown runtime capability is left out.
//
// It does not judge whether the kubelet would start with its gates; see
// [release.FeatureGates.Validate]. A zero version, and gates that panic, are errors.
func (f *Framework) DiscoverNodeFeatures(cfg features.NodeConfiguration) ([]string, error) {
	r, err := f.snapshotFor(cfg.Version)
	if err != nil {
		return nil, err
	}
	node := inspector{cfg: cfg}
	declared := []string{}
	for i := range r.descriptors {
		if d := &r.descriptors[i]; d.AppliesTo(cfg.Version) && len(node.unmetNeeds(d)) == 0 {
			declared = append(declared, d.Name)
		}
	}
	if node.err != nil {
		return nil, node.err
	}
	return declared, nil
}

// FillNode sets node's status.declaredFeatures to what cfg declares, so that a
// template node is matched like a real one. It changes nothing else, and
// nothing at all on error.
func (f *Framework) FillNode(node *corev1.Node, cfg features.NodeConfiguration) error {
	if node == nil {
		return errNilNode
	}
	declared, err := f.DiscoverNodeFeatures(cfg)
	if err == nil {
		node.Status.DeclaredFeatures = declared
	}
	return err
}

// inspector compares one node with descriptors, and keeps the first error.
type inspector struct {
	cfg features.NodeConfiguration
	err error
}

func (n *inspector) enabled(gate string) bool {
	on, err := releases.GateEnabled(n.cfg.Version, n.cfg.FeatureGates, gate)
	n.err = cmp.Or(n.err, err)
	return on
}

// unmetNeeds returns the causes, without their messages, for which the node would not declare a feature that its release has.
func (n *inspector) unmetNeeds(d *features.Descriptor) []Cause {
	var causes []Cause
	needed := append([]string{releases.DeclaredFeaturesGate}, d.Gates...)
	if len(d.StaticConfig) > 0 {
		need := n.closestStaticNeed(d.StaticConfig)
		needed = append(needed, need.Gates...)
		if need.CPUManagerPolicy != n.cpuManagerPolicy() {
			causes = append(causes, Cause{Kind: CauseStaticConfig, CPUManagerPolicy: need.CPUManagerPolicy})
		}
	}
	if off := slices.DeleteFunc(needed, n.enabled); len(off) > 0 {
		causes = append(causes, Cause{Kind: CauseGatesOff, Gates: off})
	}
	for _, capability := range d.Runtime {
		switch capable, known := n.cfg.Runtime[capability]; {
		case !known:
			causes = append(causes, Cause{Kind: CauseRuntimeUnknown, Capability: capability})
		case !capable:
			causes = append(causes, Cause{Kind: CauseRuntimeLacks, Capability: capability})
		}
	}
	return causes
}

func (n *inspector) cpuManagerPolicy() string {
	return cmp.Or(n.cfg.StaticConfig.CPUManagerPolicy, "none")
}

// closestStaticNeed prefers an alternative that is met, then one that lacks only gates.
func (n *inspector) closestStaticNeed(needs []features.StaticNeed) features.StaticNeed {
	closest := needs[0]
	for _, need := range slices.Backward(needs) {
		if need.CPUManagerPolicy == n.cpuManagerPolicy() {
			if closest = need; len(slices.DeleteFunc(slices.Clone(need.Gates), n.enabled)) == 0 {
				break
			}
		}
	}
	return closest
}

// withDependencies adds the gates that are off and that those given depend on,
// directly or not, and sorts the result.
func (n *inspector) withDependencies(off []string) []string {
	all := slices.Clone(off)
	for i := 0; i < len(all); i++ {
		gate, _ := release.LookupGate(n.cfg.Version, all[i])
		for _, dependency := range gate.Dependencies {
			if !slices.Contains(all, dependency) {
				all = append(all, dependency)
			}
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), n.enabled)
}
