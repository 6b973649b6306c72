// Package features describes node features, and holds Kubernetes' own.
//
// A [Descriptor] states what a node needs in order to declare a feature, as
// data, and which pods need the feature, as rules. Discovery and explanations
// both derive from it, so they cannot disagree. [Builtin] has every feature of
// every known release.
package features

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

// Descriptor defines one feature. Name and Doc are required. It may gain
// fields, so write it with field names. Copy it with [Descriptor.Clone]. Its rules
// are code, so compare descriptors by Name, and do not marshal them.
type Descriptor struct {
	// Name is what a node lists in status.declaredFeatures, and Doc says in a
	// sentence what such a node can do.
	Name, Doc string
	// Since and MaxVersion are the first and the last release in which the
	// feature is declared and required. Zero is unbounded.
	Since, MaxVersion release.Version
	// Gates must all be on at the node.
	Gates []string
	// Runtime lists what the node's container runtime must be capable of.
	Runtime []Capability
	// StaticConfig lists alternatives, of which the node must meet one.
	StaticConfig []StaticNeed

	// Scheduling matches the pods that need the feature in order to run.
	Scheduling inference.PodRule
	// Update matches the changes to a running pod that need the feature.
	Update inference.UpdateRule
}

// StaticNeed is a kubelet setting, and the gates that must be on with it.
type StaticNeed struct {
	CPUManagerPolicy string
	Gates            []string
}

// AppliesTo reports whether the feature exists in release v. None does before
// 1.35, which introduced declared features.
func (d Descriptor) AppliesTo(v release.Version) bool {
	return v.AtLeast(releases.FirstWithDeclaredFeatures) && v.Within(d.Since, d.MaxVersion)
}

// Clone returns a copy that shares nothing mutable with d.
func (d Descriptor) Clone() Descriptor {
	d.Gates, d.Runtime, d.StaticConfig = slices.Clone(d.Gates), slices.Clone(d.Runtime), slices.Clone(d.StaticConfig)
	for i := range d.StaticConfig {
		d.StaticConfig[i].Gates = slices.Clone(d.StaticConfig[i].Gates)
	}
	return d
}

// Validate reports everything that is wrong with the descriptor.
func (d Descriptor) Validate() error {
	var errs []error
	check := func(bad bool, problem string) {
		if bad {
			errs = append(errs, fmt.Errorf("feature %s: %s", text.Quote(d.Name), problem))
		}
	}
	nameProblem := names.FeatureProblem(d.Name)
	check(nameProblem != "", nameProblem)
	check(strings.TrimSpace(d.Doc) == "", "Doc is empty; say what a node with the feature can do")
	check(d.MaxVersion.IsValid() && !d.AppliesTo(d.MaxVersion), "MaxVersion is before Since or before 1.35, so it would never apply")
	check(slices.Contains(d.Gates, ""), "Gates has an empty name")
	check(slices.Contains(d.Runtime, ""), "Runtime has an empty name")
	for _, need := range d.StaticConfig {
		check(need.CPUManagerPolicy == "", "StaticConfig has an alternative without a setting")
		check(slices.Contains(need.Gates, ""), "StaticConfig has an empty gate name")
	}
	if err := errors.Join(d.Scheduling.Err(), d.Update.Err()); err != nil {
		check(true, err.Error())
	}
	return errors.Join(errs...)
}
