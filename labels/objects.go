package labels

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/generic"
)

func (w *walker) object(obj runtime.Object, path *field.Path) {
	if generic.IsNil(obj) {
		return
	}
	inTemplate := path.Child("spec", "template", "spec")
	switch o := obj.(type) {
	case runtime.Unstructured:
		content := o.UnstructuredContent()
		if w.unstructured(content, schema.GroupKind{}, path, 0); w.rewrite {
			o.SetUnstructuredContent(content)
		}
	case *corev1.Pod:
		w.podSpec(&o.Spec, path.Child("spec"))
	case *corev1.PodTemplate:
		w.podSpec(&o.Template.Spec, path.Child("template", "spec"))
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			w.podSpec(&o.Spec.Template.Spec, inTemplate)
		}
	case *appsv1.DaemonSet:
		w.podSpec(&o.Spec.Template.Spec, inTemplate)
	case *appsv1.Deployment:
		w.podSpec(&o.Spec.Template.Spec, inTemplate)
	case *appsv1.ReplicaSet:
		w.podSpec(&o.Spec.Template.Spec, inTemplate)
	case *appsv1.StatefulSet:
		w.podSpec(&o.Spec.Template.Spec, inTemplate)
	case *batchv1.Job:
		w.podSpec(&o.Spec.Template.Spec, inTemplate)
	case *batchv1.CronJob:
		w.podSpec(&o.Spec.JobTemplate.Spec.Template.Spec, path.Child("spec", "jobTemplate", "spec", "template", "spec"))
	case *corev1.PersistentVolume:
		w.volumeAffinity(o.Spec.NodeAffinity, o.Spec.CSI != nil, path.Child("spec", "nodeAffinity"))
	case *storagev1.StorageClass:
		w.allowedTopologies(o.AllowedTopologies, path.Child("allowedTopologies"))
	case *storagev1.CSIStorageCapacity:
		w.nodeTopology(o.NodeTopology, path.Child("nodeTopology"))
	case *nodev1.RuntimeClass:
		w.scheduling(o.Scheduling, path.Child("scheduling"))
	case *runtime.Unknown:
		w.unreadable(path, errors.New("the object is still encoded"))
	default:
		w.list(obj, path.Child("items"))
	}
}

func (w *walker) list(obj runtime.Object, path *field.Path) {
	if !meta.IsListType(obj) {
		return
	}
	items, err := meta.ExtractList(obj)
	if err != nil {
		w.unreadable(path, err)
	}
	for i, item := range items {
		w.object(item, path.Index(i))
	}
}

func (w *walker) scheduling(scheduling *nodev1.Scheduling, path *field.Path) {
	if scheduling != nil {
		w.labelMap(scheduling.NodeSelector, path.Child("nodeSelector"))
		w.tolerations(&scheduling.Tolerations, path.Child("tolerations"))
	}
}

// driverTopology reports what walk finds, and rewrites none of it: a storage
// driver matches the keys that it reports, whatever they are called.
func (w *walker) driverTopology(walk func(*walker)) {
	var scan walker
	walk(&scan)
	for _, finding := range scan.findings {
		if finding.Replacement != "" {
			d, _ := lookup(finding.Key)
			finding = finding.because(d, ReasonCSITopology)
		}
		w.findings = append(w.findings, finding)
	}
}

func (w *walker) volumeAffinity(affinity *corev1.VolumeNodeAffinity, isCSI bool, path *field.Path) {
	switch {
	case affinity == nil:
	case isCSI:
		w.driverTopology(func(w *walker) { w.volumeAffinity(affinity, false, path) })
	default:
		w.requiredNodeTerms(affinity.Required, path.Child("required"))
	}
}

func (w *walker) allowedTopologies(terms []corev1.TopologySelectorTerm, path *field.Path) {
	w.driverTopology(func(w *walker) {
		for i, term := range terms {
			for j, e := range term.MatchLabelExpressions {
				w.key(e.Key, path.Index(i).Child("matchLabelExpressions").Index(j).Child("key"))
			}
		}
	})
}

func (w *walker) nodeTopology(selector *metav1.LabelSelector, path *field.Path) {
	if selector == nil {
		return
	}
	w.driverTopology(func(w *walker) {
		for i, e := range selector.MatchExpressions {
			w.key(e.Key, path.Child("matchExpressions").Index(i).Child("key"))
		}
		w.labelMap(selector.MatchLabels, path.Child("matchLabels"))
	})
}

// key reports a key that has no replacement, or whose reason driverTopology will set.
func (w *walker) key(key string, path *field.Path) {
	if d, deprecated := lookup(key); deprecated {
		w.found(path, d, ReasonNoReplacement)
	}
}
