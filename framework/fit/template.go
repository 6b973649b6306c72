package fit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
)

// newRevision stands in for the hash that a controller puts in a pod's labels.
// No running pod has it, as at the start of a rollout.
const newRevision = "new-revision"

// TemplateOf returns a copy of the template from which a workload's controller
// would ask for a pod: in the workload's namespace, with the controller's
// labels, a DaemonSet's tolerations, and for a StatefulSet the name and the
// claims of its first pod. A Pod is its own template.
//
// The workload is a Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, CronJob,
// ReplicationController, PodTemplate or Pod, typed or unstructured. For the
// template in a custom resource use [inference.FromTemplate], and set its namespace.
func TemplateOf(obj runtime.Object) (inference.PodInfo, error) {
	if generic.IsNil(obj) {
		return inference.PodInfo{}, errors.New("the workload is nil")
	}
	var withLateFields inference.PodInfo
	if content, isUnstructured := obj.(runtime.Unstructured); isUnstructured {
		var err error
		if obj, withLateFields, err = typedWorkload(content); err != nil {
			return inference.PodInfo{}, err
		}
	}
	template, err := controllerTemplate(obj)
	if err != nil {
		return inference.PodInfo{}, err
	}
	withLateFields.Meta, withLateFields.Spec, withLateFields.Status = &template.ObjectMeta, &template.Spec, nil
	return withLateFields, nil
}

var workloadTypes = map[string]reflect.Type{
	"CronJob": reflect.TypeFor[batchv1.CronJob](), "DaemonSet": reflect.TypeFor[appsv1.DaemonSet](),
	"Deployment": reflect.TypeFor[appsv1.Deployment](), "Job": reflect.TypeFor[batchv1.Job](),
	"Pod": reflect.TypeFor[corev1.Pod](), "PodTemplate": reflect.TypeFor[corev1.PodTemplate](),
	"ReplicaSet": reflect.TypeFor[appsv1.ReplicaSet](), "ReplicationController": reflect.TypeFor[corev1.ReplicationController](),
	"StatefulSet": reflect.TypeFor[appsv1.StatefulSet](),
}

// typedWorkload also returns a view of the template that has the fields which this build's types lack.
func typedWorkload(obj runtime.Unstructured) (runtime.Object, inference.PodInfo, error) {
	kind := obj.GetObjectKind().GroupVersionKind().GroupKind()
	keys, makesPods := workload.TemplatePath(kind)
	if !makesPods {
		return nil, inference.PodInfo{}, notAWorkload(obj)
	}
	typed := reflect.New(workloadTypes[kind.Kind]).Interface().(runtime.Object)
	if _, err := decode.Unstructured(obj.UnstructuredContent(), typed); err != nil {
		return nil, inference.PodInfo{}, fmt.Errorf("reading a %s: %w", kind.Kind, err)
	}
	template := obj.UnstructuredContent()
	for _, key := range keys {
		template, _ = template[key].(map[string]any)
	}
	data, _ := json.Marshal(template) // The whole object was marshalled above.
	view, err := inference.FromJSON(data)
	if err != nil {
		return nil, view, fmt.Errorf("the template of the %s: %w", kind.Kind, err)
	}
	return typed, view, nil
}

func notAWorkload(obj runtime.Object) error {
	return fmt.Errorf("%s is not a built-in workload; these are: %s", describeKind(obj), strings.Join(slices.Sorted(maps.Keys(workloadTypes)), ", "))
}

func controllerTemplate(obj runtime.Object) (*corev1.PodTemplateSpec, error) {
	switch w := obj.(type) {
	case *corev1.Pod:
		return &corev1.PodTemplateSpec{ObjectMeta: *w.ObjectMeta.DeepCopy(), Spec: *w.Spec.DeepCopy()}, nil
	case *corev1.PodTemplate:
		template := ownedTemplate(&w.Template, w, schema.GroupVersionKind{}, nil)
		template.OwnerReferences = nil
		return template, nil
	case *corev1.ReplicationController:
		if w.Spec.Template == nil {
			return nil, fmt.Errorf("ReplicationController %s has no spec.template", text.Quote(w.Name))
		}
		return ownedTemplate(w.Spec.Template, w, corev1.SchemeGroupVersion.WithKind("ReplicationController"), nil), nil
	case *appsv1.ReplicaSet:
		return ownedTemplate(&w.Spec.Template, w, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), nil), nil
	case *appsv1.Deployment:
		return ownedTemplate(&w.Spec.Template, w, appsv1.SchemeGroupVersion.WithKind("Deployment"), labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: newRevision}), nil
	case *appsv1.DaemonSet:
		template := ownedTemplate(&w.Spec.Template, w, appsv1.SchemeGroupVersion.WithKind(daemonSetKind), labels.Set{appsv1.ControllerRevisionHashLabelKey: newRevision})
		addDaemonTolerations(&template.Spec)
		return template, nil
	case *appsv1.StatefulSet:
		return firstStatefulPod(w), nil
	case *batchv1.Job:
		return ownedTemplate(&w.Spec.Template, w, batchv1.SchemeGroupVersion.WithKind("Job"), jobLabels(&w.Spec, w.Name, string(w.UID))), nil
	case *batchv1.CronJob:
		job := &w.Spec.JobTemplate.Spec
		return ownedTemplate(&job.Template, w, batchv1.SchemeGroupVersion.WithKind("CronJob"), jobLabels(job, newRevision, "")), nil
	}
	return nil, notAWorkload(obj)
}

func ownedTemplate(from *corev1.PodTemplateSpec, owner metav1.Object, kind schema.GroupVersionKind, added labels.Set) *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       keyOf(owner).Namespace,
			GenerateName:    owner.GetName() + "-",
			Labels:          labels.Merge(from.Labels, added),
			Annotations:     maps.Clone(from.Annotations),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)},
		},
		Spec: *from.Spec.DeepCopy(),
	}
}

func jobLabels(spec *batchv1.JobSpec, name, uid string) labels.Set {
	if ptr.Deref(spec.ManualSelector, false) {
		return nil
	}
	uid = cmp.Or(uid, newRevision)
	return labels.Set{batchv1.JobNameLabel: name, "job-name": name, batchv1.ControllerUidLabel: uid, "controller-uid": uid}
}

func firstStatefulPod(set *appsv1.StatefulSet) *corev1.PodTemplateSpec {
	ordinal := fmt.Sprint(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	name := set.Name + "-" + ordinal
	template := ownedTemplate(&set.Spec.Template, set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"), labels.Set{
		appsv1.StatefulSetPodNameLabel:        name,
		appsv1.PodIndexLabel:                  ordinal,
		appsv1.ControllerRevisionHashLabelKey: cmp.Or(set.Status.UpdateRevision, newRevision),
	})
	spec := &template.Spec
	template.Name, spec.Hostname, spec.Subdomain = name, name, set.Spec.ServiceName
	for _, claim := range set.Spec.VolumeClaimTemplates {
		// A claim template replaces a volume of the same name. The others keep their places, for the paths in reasons.
		i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		if i < 0 {
			i, spec.Volumes = len(spec.Volumes), append(spec.Volumes, corev1.Volume{Name: claim.Name})
		}
		spec.Volumes[i].VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + name}}
	}
	return template
}
