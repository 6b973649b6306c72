package labels

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/generic"
)

// Reason says what a [Finding] is, and so what [Migrate] does with it. More
// reasons may be added.
type Reason string

// The reasons. Migrate acts on the first two, and leaves the rest alone.
const (
	// ReasonReplaceable is a key that can be renamed. For a toleration, one
	// with the new key is added beside it.
	ReasonReplaceable Reason = "Replaceable"
	// ReasonRedundant is a key whose replacement is already there with the same value, so that the key can be removed.
	ReasonRedundant Reason = "Redundant"
	// ReasonConflict is a key whose replacement is there too, with a different value.
	ReasonConflict Reason = "Conflict"
	// ReasonNoReplacement is a key that no label replaces.
	ReasonNoReplacement Reason = "NoReplacement"
	// ReasonCSITopology is a key that a storage driver may be reporting as its own.
	ReasonCSITopology Reason = "CSITopology"
	// ReasonStillTolerated is a toleration that has its replacement beside
	// it, and is needed for as long as a node has the old taint.
	ReasonStillTolerated Reason = "StillTolerated"
	// ReasonInvalidValue is a value in a preferred node affinity that no label
	// can have. The API server warns of it too. Key need not be deprecated.
	ReasonInvalidValue Reason = "InvalidValue"
	// ReasonUnreadable is a part of the object that could not be decoded, and so was not scanned.
	ReasonUnreadable Reason = "Unreadable"
)

// Finding is one use of a deprecated label.
type Finding struct {
	// Path is where the label is, in the object as it was given.
	Path string `json:"path"`
	Key  string `json:"key"`
	// Replacement is empty if no label takes the key's place.
	Replacement string `json:"replacement,omitempty"`
	Reason      Reason `json:"reason"`
	// Message is Problem and Remedy together. Their wording may change.
	Message string `json:"message"`
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}

// String returns the path and the message.
func (f Finding) String() string { return f.Path + ": " + f.Message }

// Report says what a migration changed, and what it would not.
type Report struct {
	Changed []Finding `json:"changed"`
	Kept    []Finding `json:"kept"`
}

// Scan finds deprecated node labels in a Pod, any built-in workload, a
// PersistentVolume, StorageClass, CSIStorageCapacity or RuntimeClass, typed or
// unstructured, or a list of them. Other kinds have none. Besides all that the
// API server warns of, it covers pod affinity topology keys and tolerations.
func Scan(obj runtime.Object) []Finding {
	var w walker
	w.object(obj, nil)
	return w.findings
}

// ScanPodSpec is [Scan] for a pod spec that stands at path in a custom
// resource. A nil path means "spec".
func ScanPodSpec(spec *corev1.PodSpec, path *field.Path) []Finding {
	var w walker
	w.barePodSpec(spec, path)
	return w.findings
}

// Migrate returns a copy of an object in which deprecated labels are replaced.
// The copy selects the same nodes, provided that each node has the same value for a label and for its
// replacement. A second run changes nothing.
//
// It fails if part of the object is unreadable, or if rewriting an
// unstructured object would lose a field that this build does not know.
func Migrate[T runtime.Object](obj T) (T, Report, error) {
	var none T
	if generic.IsNil(obj) {
		return obj, Report{}, nil
	}
	migrated, err := deepCopy(obj)
	if err != nil {
		return none, Report{}, err
	}
	w := walker{rewrite: true}
	if w.object(migrated, nil); w.err != nil {
		return none, Report{}, w.err
	}
	return migrated, w.report(), nil
}

// MigratePodSpec is [Migrate] for a pod spec. A nil path means "spec".
func MigratePodSpec(spec *corev1.PodSpec, path *field.Path) (*corev1.PodSpec, Report) {
	w := walker{rewrite: true}
	migrated := spec.DeepCopy()
	w.barePodSpec(migrated, path)
	return migrated, w.report()
}

// NormalizeNodeLabels returns a copy of a node's labels with each deprecated
// key renamed, or dropped if its replacement has the same value. Use it to
// compare nodes or to build a template: a real node without the old keys no
// longer matches the selectors that use them.
func NormalizeNodeLabels(nodeLabels map[string]string) (map[string]string, Report) {
	w := walker{rewrite: true}
	normalized := maps.Clone(nodeLabels)
	w.labelMap(normalized, field.NewPath("metadata", "labels"))
	return normalized, w.report()
}
