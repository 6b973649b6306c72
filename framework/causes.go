package framework

import (
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// CauseKind says why a node lacks a feature. More kinds may be added.
type CauseKind string

// The kinds of cause. Each names the field of [Cause] that holds its remedy.
const (
	CauseKubeletTooOld  CauseKind = "KubeletTooOld"  // Version: the first release with the feature
	CauseKubeletTooNew  CauseKind = "KubeletTooNew"  // Version: the last release with the feature
	CauseGatesOff       CauseKind = "GatesOff"       // Gates: those to turn on, with their dependencies
	CauseStaticConfig   CauseKind = "StaticConfig"   // CPUManagerPolicy: the one to set
	CauseRuntimeLacks   CauseKind = "RuntimeLacks"   // Capability
	CauseRuntimeUnknown CauseKind = "RuntimeUnknown" // Capability
	CauseNotRegistered  CauseKind = "NotRegistered"  // the framework has no such feature
)

// Cause is one reason why a node lacks a feature, with its remedy.
type Cause struct {
	Kind             CauseKind           `json:"kind"`
	Version          release.Version     `json:"version,omitzero"`
	Gates            []string            `json:"gates,omitempty"`
	CPUManagerPolicy string              `json:"cpuManagerPolicy,omitempty"`
	Capability       features.Capability `json:"capability,omitempty"`
	// Message says the same for people. Its wording may change.
	Message string `json:"message"`
}

// MissingFeature is a feature that a node would not declare. The node would declare it once the remedies of
// all its causes were applied. If the first cause is the kubelet's version, the other causes assume the
// suggested version with its default gates.
type MissingFeature struct {
	Feature string  `json:"feature"`
	Causes  []Cause `json:"causes"`
}

// DependsOnRuntime reports whether only unknown runtime capabilities stand in the way.
func (m MissingFeature) DependsOnRuntime() bool {
	for _, cause := range m.Causes {
		if cause.Kind != CauseRuntimeUnknown {
			return false
		}
	}
	return len(m.Causes) > 0
}

// Remedy joins the messages of the causes.
func (m MissingFeature) Remedy() string {
	messages := make([]string, len(m.Causes))
	for i, cause := range m.Causes {
		messages[i] = cause.Message
	}
	return strings.Join(messages, "; ")
}

// String returns the feature and its remedy.
func (m MissingFeature) String() string { return text.Printable(m.Feature) + ": " + m.Remedy() }

// Explanation says which of some required features a node would not declare.
type Explanation struct {
	// Missing is sorted by feature. For a match it is empty, and not nil.
	Missing []MissingFeature `json:"missing"`
}

// IsMatch reports whether the node would declare every required feature.
// The zero value, which comes with an error, is not a match.
func (e Explanation) IsMatch() bool { return e.Missing != nil && len(e.Missing) == 0 }

// DependsOnRuntime reports whether the node would match if its container runtime had the capabilities that were not stated.
func (e Explanation) DependsOnRuntime() bool {
	for _, missing := range e.Missing {
		if !missing.DependsOnRuntime() {
			return false
		}
	}
	return len(e.Missing) > 0
}

// String returns "match", or a line for each missing feature.
func (e Explanation) String() string {
	if e.IsMatch() {
		return "match"
	}
	lines := make([]string, len(e.Missing))
	for i, missing := range e.Missing {
		lines[i] = missing.String()
	}
	return strings.Join(lines, "\n")
}

// ExplainNode says which required features a node with this configuration
// would not declare, why not, and what to change.
func (f *Framework) ExplainNode(required matching.Set, cfg features.NodeConfiguration) (Explanation, error) {
	r, err := f.snapshotFor(cfg.Version)
	if err != nil {
		return Explanation{}, err
	}
	explanation := Explanation{Missing: []MissingFeature{}}
	for name := range required.All() {
		causes, err := causesOf(r.lookup(name), cfg)
		if err != nil {
			return Explanation{}, err
		}
		if len(causes) > 0 {
			explanation.Missing = append(explanation.Missing, MissingFeature{name, causes})
		}
	}
	return explanation, nil
}

func causesOf(d *features.Descriptor, cfg features.NodeConfiguration) ([]Cause, error) {
	if d == nil {
		return []Cause{{Kind: CauseNotRegistered, Message: "the framework does not know this feature; register a descriptor with its name"}}, nil
	}
	var causes []Cause
	node := inspector{cfg: cfg}
	if !d.AppliesTo(cfg.Version) {
		cause := Cause{Kind: CauseKubeletTooNew, Version: d.MaxVersion}
		if first := firstRelease(d); !cfg.Version.AtLeast(first) {
			cause = Cause{Kind: CauseKubeletTooOld, Version: first}
		}
		causes = append(causes, cause)
		// The caller's gates belong to another release, and may not know the names.
		node.cfg.Version, node.cfg.FeatureGates = cause.Version, nil
	}
	causes = append(causes, node.unmetNeeds(d)...)
	for i := range causes {
		if cause := &causes[i]; cause.Kind == CauseGatesOff {
			cause.Gates = node.withDependencies(cause.Gates)
		}
		causes[i].Message = describe(causes[i], cfg.Version, node.cfg.Version)
	}
	return causes, node.err
}

func describe(cause Cause, actual, remedied release.Version) string {
	switch cause.Kind {
	case CauseKubeletTooOld:
		return fmt.Sprintf("upgrade the kubelet from %s to %s or later", actual, cause.Version)
	case CauseKubeletTooNew:
		return fmt.Sprintf("kubelet %s no longer declares this feature; the last release that does is %s", actual, cause.Version)
	case CauseGatesOff:
		noun := "gates"
		if len(cause.Gates) == 1 {
			noun = "gate"
		}
		return fmt.Sprintf("turn on feature %s %s%s", noun, strings.Join(cause.Gates, ", "), defaultNote(cause.Gates, remedied))
	case CauseStaticConfig:
		return "set cpuManagerPolicy to " + cause.CPUManagerPolicy
	case CauseRuntimeLacks:
		return fmt.Sprintf("use a container runtime that supports %s", cause.Capability)
	default:
		return fmt.Sprintf("check that the container runtime supports %s", cause.Capability)
	}
}

// defaultNote names a later release in which the gates are on by default.
func defaultNote(gates []string, v release.Version) string {
	for _, later := range release.Known() {
		allOn := later.AtLeast(v)
		for _, gate := range gates {
			allOn = allOn && release.Gates(later, nil).Enabled(gate)
		}
		if allOn && later == v {
			break
		}
		if allOn {
			return fmt.Sprintf(" (on by default from %s)", later)
		}
	}
	return ""
}
