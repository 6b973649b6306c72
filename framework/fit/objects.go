package fit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodefit/nodefit/internal/cow"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/text"
)

// ErrUnusedKind is wrapped by the error for an object that no check reads. A
// caller who feeds a [Cluster] a whole dump can pass over it with [errors.Is].
var ErrUnusedKind = errors.New("a cluster does not use this kind of object")

// object is an object of a kind that the checks read.
type object struct {
	kind  *kind
	typed metav1.Object
	// json is the whole object if it came unstructured. It may have fields that typed lacks.
	json []byte
}

// kind says how the objects of one kind enter a state, and leave it.
type kind struct {
	schema.GroupVersionKind
	goType reflect.Type
	upsert func(*state, object) error
	remove func(*state, object)
}

func newKind[T metav1.Object](group schema.GroupVersion, upsert func(*state, T, []byte) error, remove func(*state, T)) *kind {
	goType := reflect.TypeFor[T]()
	return &kind{
		GroupVersionKind: group.WithKind(goType.Elem().Name()),
		goType:           goType,
		upsert:           func(s *state, o object) error { return upsert(s, o.typed.(T), o.json) },
		remove:           func(s *state, o object) { remove(s, o.typed.(T)) },
	}
}

// tableKind is a kind that is kept as one record for each name.
func tableKind[T metav1.Object, Record any](group schema.GroupVersion, table func(*state) *cow.Map[string, Record], record func(T, []byte) Record) *kind {
	return newKind(group,
		func(s *state, obj T, source []byte) error {
			table(s).Set(s.owner, obj.GetName(), record(obj, source))
			return nil
		},
		func(s *state, obj T) { table(s).Delete(s.owner, obj.GetName()) })
}

var kinds = []*kind{
	newKind(corev1.SchemeGroupVersion, (*state).upsertPod, func(s *state, p *corev1.Pod) { s.removePod(keyOf(p)) }),
	newKind(corev1.SchemeGroupVersion, (*state).upsertNode, func(s *state, n *corev1.Node) { s.removeNode(n.Name) }),
	tableKind(corev1.SchemeGroupVersion, func(s *state) *cow.Map[string, labelList] { return &s.namespaces }, namespaceLabels),
	newKind(corev1.SchemeGroupVersion, (*state).upsertLimitRange, (*state).removeLimitRange),
	tableKind(nodev1.SchemeGroupVersion, func(s *state) *cow.Map[string, *nodev1.RuntimeClass] { return &s.runtimeClasses }, newRuntimeClass),
	newKind(corev1.SchemeGroupVersion, (*state).upsertVolume, (*state).removeVolume),
	newKind(corev1.SchemeGroupVersion, (*state).upsertClaim, (*state).removeClaim),
	tableKind(storagev1.SchemeGroupVersion, func(s *state) *cow.Map[string, *storageClass] { return &s.storageClasses }, newStorageClass),
	newKind(storagev1.SchemeGroupVersion, (*state).upsertCSINode, (*state).removeCSINode),
	tableKind(storagev1.SchemeGroupVersion, func(s *state) *cow.Map[string, *csiDriver] { return &s.csiDrivers }, newCSIDriver),
	newKind(storagev1.SchemeGroupVersion, (*state).upsertAttachment, (*state).removeAttachment),
	newKind(resourcev1.SchemeGroupVersion, (*state).upsertResourceClaim, (*state).removeResourceClaim),
	newKind(resourcev1.SchemeGroupVersion, (*state).upsertResourceSlice, (*state).removeResourceSlice),
	newKind(resourcev1.SchemeGroupVersion, (*state).upsertDeviceClass, (*state).removeDeviceClass),
}

func readObject(obj runtime.Object) (o object, err error) {
	if generic.IsNil(obj) {
		return o, errors.New("the object is nil")
	}
	content, isUnstructured := obj.(runtime.Unstructured)
	i := slices.IndexFunc(kinds, func(k *kind) bool {
		return k.goType == reflect.TypeOf(obj) || isUnstructured && k.GroupVersionKind == obj.GetObjectKind().GroupVersionKind()
	})
	if i < 0 {
		return o, fmt.Errorf("%s: %w; it uses %s", describeKind(obj), ErrUnusedKind, usedKinds())
	}
	o.kind = kinds[i]
	if isUnstructured {
		o.typed = reflect.New(o.kind.goType.Elem()).Interface().(metav1.Object)
		if o.json, err = decode.Unstructured(content.UnstructuredContent(), o.typed); err != nil {
			return o, fmt.Errorf("reading a %s: %w", o.kind.Kind, err)
		}
	} else {
		o.typed = obj.(metav1.Object)
	}
	if o.typed.GetName() == "" {
		return o, fmt.Errorf("the %s has no metadata.name", o.kind.Kind)
	}
	return o, nil
}

func (o object) upsert(s *state) error {
	if err := o.kind.upsert(s, o); err != nil {
		return fmt.Errorf("%s %s: %w", o.kind.Kind, text.Quote(o.typed.GetName()), err)
	}
	return nil
}

func (o object) remove(s *state) error {
	o.kind.remove(s, o)
	return nil
}

func describeKind(obj runtime.Object) string {
	if _, isUnstructured := obj.(runtime.Unstructured); !isUnstructured {
		return fmt.Sprintf("%T", obj)
	}
	gvk := obj.GetObjectKind().GroupVersionKind()
	return fmt.Sprintf("kind %s of apiVersion %s", text.Quote(gvk.Kind), text.Quote(gvk.GroupVersion().String()))
}

func usedKinds() string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Kind
	}
	return "version v1 of " + strings.Join(names, ", ")
}

// objectKey names an object in a namespace.
type objectKey = types.NamespacedName

func keyOf(obj metav1.Object) objectKey {
	return objectKey{Namespace: cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault), Name: obj.GetName()}
}

// controllerUID returns the UID of an object's controller, and whether it has one.
func controllerUID(obj metav1.Object) (types.UID, bool) {
	if controller := metav1.GetControllerOfNoCopy(obj); controller != nil {
		return controller.UID, true
	}
	return "", false
}
