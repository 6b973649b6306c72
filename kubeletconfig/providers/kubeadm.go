package providers

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	initKind = "InitConfiguration"
	joinKind = "JoinConfiguration"
)

const extraArgsPath = "nodeRegistration.kubeletExtraArgs"

var (
	taintsPlace        = place{"nodeRegistration.taints", builder.taints}
	registrationPlaces = []place{taintsPlace, {extraArgsPath, builder.flagPairs}}
)

func isKubeadm(document node) bool { return document.group() == "kubeadm.k8s.io" }

// readKubeadm makes a pool of each InitConfiguration and JoinConfiguration. They both use the file's KubeletConfiguration.
func (f *finder) readKubeadm(documents []node) {
	shared := builder{f, &Pool{}}
	var registrations []node
	for _, document := range documents {
		if document.path = document.kind(); document.kind() == "KubeletConfiguration" {
			shared.fields(document)
		} else if isKubeadm(document) && (document.kind() == initKind || document.kind() == joinKind) {
			registrations = append(registrations, document)
		}
	}
	if len(registrations) == 0 && len(shared.pool.Overlays) > 0 {
		registrations = []node{{}}
	}
	for _, document := range registrations {
		b := f.newPool("kubeadm", document.kind())
		b.addAll(shared)
		b.readPlaces(document, registrationPlaces)
		cannotRead("the directory of patches")(b, document.at("patches.directory"))
	}
}

// addAll adds what was read once for several pools.
func (b builder) addAll(shared builder) {
	for i := 0; i < len(shared.pool.Overlays) && b.err == nil; i++ {
		b.add(shared.pool.Overlays[i])
	}
}

// kubeadmSpecPaths has where each of Cluster API's kinds keeps its KubeadmConfigSpec.
var kubeadmSpecPaths = map[string]string{
	"KubeadmConfig":               "spec",
	"KubeadmConfigTemplate":       "spec.template.spec",
	"KubeadmControlPlane":         "spec.kubeadmConfigSpec",
	"KubeadmControlPlaneTemplate": "spec.template.spec.kubeadmConfigSpec",
}

// readClusterAPI makes two pools of a control plane, whose first node is initialised and whose others join.
func (f *finder) readClusterAPI(name string, spec node) {
	first, others := spec.member("initConfiguration"), spec.member("joinConfiguration")
	switch {
	case first.exists() && others.exists():
		f.newPool("Cluster API", name+" (init)").clusterAPIPhase(spec, first)
		f.newPool("Cluster API", name+" (join)").clusterAPIPhase(spec, others)
	case first.exists():
		f.newPool("Cluster API", name).clusterAPIPhase(spec, first)
	default:
		f.newPool("Cluster API", name).clusterAPIPhase(spec, others)
	}
}

// kubeletPatch matches the name of a kubeadm patch for the kubelet, and captures its type.
var kubeletPatch = regexp.MustCompile(`^kubeletconfiguration[^+]*(?:\+(strategic|merge|json))?\.(?:json|yaml)$`)

func (b builder) clusterAPIPhase(spec, phase node) {
	files := spec.member("files").items()
	slices.SortStableFunc(files, func(x, y node) int { return cmp.Compare(x.member("path").text(), y.member("path").text()) })
	for _, file := range files {
		name := file.member("path").text()
		switch patch := kubeletPatch.FindStringSubmatch(path.Base(name)); {
		case patch != nil && path.Dir(name) != path.Clean(phase.at("patches.directory").text()):
			b.unread(file.path, "the patch "+name+", which is not in patches.directory,")
		case patch != nil && patch[1] != "json" && hasPlainContent(file):
			for _, document := range b.embedded(file.member("content")) {
				b.fields(document)
			}
		case strings.Contains(name, "kubelet"):
			b.unread(file.path, "the file "+name)
		}
	}
	b.readPlaces(phase, registrationPlaces)
	// Nearly every spec has commands, so only those that speak of the kubelet are named.
	for _, key := range []string{"bootCommands", "preKubeadmCommands", "postKubeadmCommands", "ignition"} {
		if commands := spec.member(key); commands.mentions("kubelet") {
			cannotRead(aScript)(b, commands)
		}
	}
}

// hasPlainContent is false for a file that is encoded, comes from a Secret, or is rendered as a template.
func hasPlainContent(file node) bool {
	return file.member("content").exists() && !file.member("encoding").exists() && file.member("contentFormat").text() != "Template"
}
