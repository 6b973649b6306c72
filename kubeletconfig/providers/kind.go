package providers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// readKind makes a pool of each node. The first control-plane node is initialised,
// and the others join with the KubeletConfiguration that it gave the cluster.
func (f *finder) readKind(cluster node) {
	nodes := cluster.member("nodes").items()
	if len(nodes) == 0 {
		nodes = []node{{}}
	}
	roleOf := func(n node) string { return cmp.Or(n.member("role").text(), "control-plane") }
	first := max(0, slices.IndexFunc(nodes, func(n node) bool { return roleOf(n) == "control-plane" }))

	fields := builder{f, &Pool{}}
	fields.readPlaces(cluster, []place{{"featureGates", field("featureGates")}})
	taints := map[string]builder{initKind: {f, &Pool{}}, joinKind: {f, &Pool{}}}
	sharedArgs := map[string]kindArgs{initKind: {}, joinKind: {}}
	for _, patch := range fields.kindPatches(cluster) {
		if b, isRegistration := taints[patch.kind()]; isRegistration {
			b.readRegistrationPatch(patch, sharedArgs[patch.kind()])
		} else if patch.kind() == "KubeletConfiguration" {
			fields.fields(patch)
		}
	}
	patchesOfFirst := fields.kindPatches(nodes[first])
	for _, patch := range patchesOfFirst {
		if patch.kind() == "KubeletConfiguration" {
			fields.fields(patch)
		}
	}

	for i, n := range nodes {
		b := f.newPool("kind", strings.TrimSpace(roleOf(n)+" "+n.path))
		phase, patches := initKind, patchesOfFirst
		if i != first {
			phase, patches = joinKind, b.kindPatches(n)
		}
		b.addAll(fields)
		b.addAll(taints[phase])
		if !f.countWords(len(sharedArgs[phase])) {
			return
		}
		args := maps.Clone(sharedArgs[phase])
		for _, patch := range patches {
			if patch.kind() == phase {
				b.readRegistrationPatch(patch, args)
			} else if patch.kind() == "KubeletConfiguration" && i != first {
				b.unread(patch.path, "the KubeletConfiguration in "+patch.path+", which kubeadm ignores on a node that joins,")
			}
		}
		b.addKindArgs(n.member("labels"), args)
	}
}

// kindArgs is a node's kubeletExtraArgs by name. kind merges its patches before kubeadm sees them,
// so a flag replaces an earlier one of its name instead of adding to it, and nil removes it.
type kindArgs map[string]any

func (b builder) readRegistrationPatch(patch node, args kindArgs) {
	b.readPlaces(patch, []place{taintsPlace})
	for _, pair := range b.pairs(patch.at(extraArgsPath)) {
		args[pair.name] = pair.value.value
	}
}

// addKindArgs adds the merged flags. kind passes a node's labels as the flag node-labels, so a patch replaces them too.
func (b builder) addKindArgs(labels node, args kindArgs) {
	if _, isPatched := args["node-labels"]; !isPatched {
		b.labels(labels)
	} else if labels.exists() {
		b.unread(labels.path, "the map "+labels.path+", which a patch's node-labels replaces,")
	}
	maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
	b.flagPairs(node{extraArgsPath, map[string]any(args)})
}

func (b builder) kindPatches(owner node) (patches []node) {
	for _, written := range owner.member("kubeadmConfigPatches").items() {
		if written.isMap() {
			b.wrongShape(written, "text; begin it with |")
		}
		patches = append(patches, b.embedded(written)...)
	}
	if written := owner.member("kubeadmConfigPatchesJSON6902"); written.mentions("kubelet") {
		cannotRead("the JSON patch")(b, written)
	}
	return patches
}
