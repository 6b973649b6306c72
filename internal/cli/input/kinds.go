package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/kubeletconfig/providers"
)

// builtinKind is a kind that some check reads.
type builtinKind struct{ group, kind, resource string }

// builtinKinds is in the order in which a live cluster is read.
var builtinKinds = []builtinKind{
	{"", "Node", "nodes"}, {"", "Pod", "pods"}, {"", "Namespace", "namespaces"}, {"", "LimitRange", "limitranges"},
	{"", "PersistentVolume", "persistentvolumes"}, {"", "PersistentVolumeClaim", "persistentvolumeclaims"},
	{"", "PodTemplate", "podtemplates"}, {"", "ReplicationController", "replicationcontrollers"},
	{"apps", "Deployment", "deployments"}, {"apps", "DaemonSet", "daemonsets"}, {"apps", "StatefulSet", "statefulsets"}, {"apps", "ReplicaSet", "replicasets"},
	{"batch", "Job", "jobs"}, {"batch", "CronJob", "cronjobs"},
	{"node.k8s.io", "RuntimeClass", "runtimeclasses"},
	{"storage.k8s.io", "StorageClass", "storageclasses"}, {"storage.k8s.io", "CSINode", "csinodes"}, {"storage.k8s.io", "CSIDriver", "csidrivers"},
	{"storage.k8s.io", "VolumeAttachment", "volumeattachments"}, {"storage.k8s.io", "CSIStorageCapacity", "csistoragecapacities"},
	{"resource.k8s.io", "ResourceClaim", "resourceclaims"}, {"resource.k8s.io", "ResourceSlice", "resourceslices"}, {"resource.k8s.io", "DeviceClass", "deviceclasses"},
}

func (k builtinKind) apiVersion() string {
	return schema.GroupVersion{Group: k.group, Version: "v1"}.String()
}

// isCustomGroup relies on the API server, which requires a dot in the group of a custom resource.
func isCustomGroup(group string) bool {
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
}

var (
	wellFormedKind = regexp.MustCompile(`^[[:alpha:]][[:alnum:]-]*$`)
	versionOne     = regexp.MustCompile(`^v1((alpha|beta)\d+)?$`)
)

// classify decides whether an object is used, passed over or at fault.
func (r *Reader) classify(o *Object) event {
	kind := o.GroupVersionKind()
	i := slices.IndexFunc(builtinKinds, func(k builtinKind) bool { return strings.EqualFold(k.kind, o.Kind) })
	_, makesPods := workload.TemplatePath(kind.GroupKind())
	switch {
	case o.Kind == "":
		return o.notAnObject(&Problem{Problem: "it has no kind"})
	case o.Kind == "Kustomization" && (o.APIVersion == "" || kind.Group == "kustomize.config.k8s.io"):
		return event{unused: &Unused{File: o.File, Why: "a kustomization"}}
	case o.APIVersion == "" && i >= 0:
		return o.rejection(&Problem{Problem: "it has no apiVersion", Remedy: "add apiVersion: " + builtinKinds[i].apiVersion()})
	case o.APIVersion == "":
		return o.notAnObject(&Problem{Problem: "it has no apiVersion"})
	case isCustomGroup(kind.Group) || i < 0:
		return r.classifyOther(o)
	case builtinKinds[i].kind != o.Kind:
		return o.misspeltKind("write " + builtinKinds[i].kind)
	case kind.Group != builtinKinds[i].group && !makesPods || !versionOne.MatchString(kind.Version):
		return o.rejection(&Problem{Path: "apiVersion", Problem: fmt.Sprintf("there is no %s in %s", o.Kind, text.Quote(o.APIVersion)), Remedy: "write " + builtinKinds[i].apiVersion()})
	case o.walked && !o.stored && o.isPatch():
		return event{unused: &Unused{o.File, o.Line, "a patch"}}
	}
	o.compact()
	return event{object: o}
}

func (o *Object) misspeltKind(remedy string) event {
	return o.rejection(&Problem{Path: "kind", Problem: "the kind " + text.Quote(o.Kind) + " is misspelt", Remedy: remedy})
}

func (r *Reader) classifyOther(o *Object) event {
	var kindsOfGroup []string
	for _, k := range builtinKinds {
		if k.apiVersion() == o.APIVersion {
			kindsOfGroup = append(kindsOfGroup, k.kind)
		}
	}
	// A slip in a kind that is read would otherwise hide the object.
	if suggestion := text.Suggest(o.Kind, slices.Values(kindsOfGroup), ""); suggestion != "" {
		return o.misspeltKind(suggestion)
	}
	if !wellFormedKind.MatchString(o.Kind) {
		return o.misspeltKind("write it like Pod or DaemonSet")
	}
	if r.RefuseKubeletSettings && o.item == "" && (o.Kind == "KubeletConfiguration" || hasKubeletSettings(o.JSON)) && !slices.Contains(r.settingsFiles, realPath(o.File)) {
		if o.walked {
			return event{unused: &Unused{o.File, o.Line, "kubelet settings, which count only with --kubelet-config"}}
		}
		return o.rejection(&Problem{Problem: "these are kubelet settings, and this file is read for nodes and pods only", Remedy: "give it with --kubelet-config"})
	}
	if group := o.GroupVersionKind().Group; !strings.Contains(group, ".") || group == "apiextensions.k8s.io" {
		return event{unusedKind: o.Kind}
	}
	var err error
	switch o.Templates, err = inference.FindTemplates(o.JSON); {
	case err != nil:
		return o.rejection(err)
	case len(o.Templates) == 0:
		return event{unusedKind: o.Kind}
	}
	o.compact()
	return event{object: o}
}

func hasKubeletSettings(data []byte) bool {
	if !mentionsKubelet.Match(data) {
		return false
	}
	_, err := providers.Find(data)
	return err == nil
}

var mentionsKubelet = regexp.MustCompile(`[kK]ubelet`)

// isPatch recognises a kustomize patch: a workload with no containers, or with neither a selector nor an image.
func (o *Object) isPatch() bool {
	path, makesPods := workload.TemplatePath(o.GroupVersionKind().GroupKind())
	if !makesPods {
		return false
	}
	spec := o.JSON.At(append(path, "spec")...)
	for container := range spec.At("containers").Items() {
		if container.At("image") != nil {
			return false
		}
	}
	return spec == nil || o.Kind != "Pod" && o.JSON.At("spec", "selector") == nil
}
