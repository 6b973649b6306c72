package labels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/workload"
)

// unstructured walks an object. The items of a list such as a PodList often have
// no kind of their own, and then have the implied one.
func (w *walker) unstructured(content map[string]any, implied schema.GroupKind, path *field.Path, depth int) {
	apiVersion, _ := content["apiVersion"].(string)
	kindName, _ := content["kind"].(string)
	kind := schema.FromAPIVersionAndKind(apiVersion, cmp.Or(kindName, implied.Kind)).GroupKind()
	if apiVersion == "" && kind.Kind == implied.Kind {
		kind = implied
	}
	if keys, ok := workload.TemplatePath(kind); ok {
		part(w, content, path, append(keys, "spec"), w.podSpec, "nodeSelector", "affinity", "topologySpreadConstraints", "tolerations")
		return
	}
	switch kind.String() {
	case "PersistentVolume":
		csi, _, _ := unstructured.NestedFieldNoCopy(content, "spec", "csi")
		part(w, content, path, []string{"spec"}, func(spec *corev1.PersistentVolumeSpec, path *field.Path) {
			w.volumeAffinity(spec.NodeAffinity, csi != nil, path.Child("nodeAffinity"))
		}, "nodeAffinity")
	case "RuntimeClass.node.k8s.io":
		part[nodev1.Scheduling](w, content, path, []string{"scheduling"}, w.scheduling, "nodeSelector", "tolerations")
	case "StorageClass.storage.k8s.io", "CSIStorageCapacity.storage.k8s.io":
		part(w, content, path, nil, func(topology *storageTopology, path *field.Path) {
			w.allowedTopologies(topology.AllowedTopologies, path.Child("allowedTopologies"))
			w.nodeTopology(topology.NodeTopology, path.Child("nodeTopology"))
		}, "allowedTopologies", "nodeTopology")
	default:
		if items, ok := content["items"].([]any); ok && (kind.Kind == "" || strings.HasSuffix(kind.Kind, "List")) {
			w.unstructuredItems(items, schema.GroupKind{Group: kind.Group, Kind: strings.TrimSuffix(kind.Kind, "List")}, path.Child("items"), depth+1)
		} else if kind.Kind == "" && depth > 0 {
			w.unreadable(path, errors.New("the item has no kind, and its list implies none"))
		}
	}
}

type storageTopology struct {
	AllowedTopologies []corev1.TopologySelectorTerm `json:"allowedTopologies"`
	NodeTopology      *metav1.LabelSelector         `json:"nodeTopology"`
}

func (w *walker) unstructuredItems(items []any, implied schema.GroupKind, path *field.Path, depth int) {
	for i, item := range items {
		if content, ok := item.(map[string]any); ok && depth < decode.MaxDepth {
			w.unstructured(content, implied, path.Index(i), depth)
		} else {
			w.unreadable(path.Index(i), errors.New("it is not an object, or is nested too deeply"))
		}
	}
}

// part walks the object that keys lead to as a T. Each of its fields is
// decoded alone, and written back only if it changed, so that the rest of the
// object stays exactly as it was.
func part[T any](w *walker, content map[string]any, path *field.Path, keys []string, walk func(*T, *field.Path), fields ...string) {
	for _, key := range keys {
		next, isObject := content[key].(map[string]any)
		if path = path.Child(key); !isObject && content[key] != nil {
			w.unreadable(path, errors.New("it is not an object"))
		}
		content = next
	}
	for _, name := range fields {
		if content[name] == nil {
			continue
		}
		var typed T
		data, err := json.Marshal(map[string]any{name: content[name]})
		var unknown []error
		if err == nil {
			unknown, err = kjson.UnmarshalStrict(data, &typed, kjson.DisallowUnknownFields)
		}
		if err != nil {
			w.unreadable(path.Child(name), err)
			continue
		}
		before := len(w.findings)
		walk(&typed, path)
		if !w.rewrite || !slices.ContainsFunc(w.findings[before:], func(f Finding) bool { return f.Reason.changes() }) {
			continue
		}
		rewritten, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed)
		if err = errors.Join(err, errors.Join(unknown...)); err != nil {
			w.unreadable(path.Child(name), fmt.Errorf("it cannot be rewritten without loss: %w", err))
			continue
		}
		content[name] = rewritten[name]
	}
}

// deepCopy copies an unstructured object through JSON, because its own
// DeepCopy panics on values such as an int or a map[string]string.
func deepCopy[T runtime.Object](obj T) (_ T, err error) {
	var none T
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("copying the object: %v", cause)
		}
	}()
	original, isUnstructured := any(obj).(runtime.Unstructured)
	if !isUnstructured {
		return obj.DeepCopyObject().(T), nil
	}
	var content map[string]any
	data, err := json.Marshal(original.UnstructuredContent())
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(data, &content)
	}
	if err != nil {
		return none, fmt.Errorf("copying the object: %w", err)
	}
	copied := original.NewEmptyInstance()
	copied.SetUnstructuredContent(content)
	return copied.(T), nil
}
