package providers

import (
	"slices"
	"strings"
)

// format is a sort of document in which the settings lie at fixed places.
type format struct {
	name    string
	matches func(document node) bool
	// poolLists are the lists whose items are pools. Without any, the document is one pool.
	poolLists []string
	// places apply in this order.
	places []place
}

type place struct {
	path string
	read func(builder, node)
}

func isKind(group, kind string) func(node) bool {
	return func(document node) bool { return document.group() == group && document.kind() == kind }
}

// hasAny matches a document without a kind that has one of the paths.
func hasAny(paths ...string) func(node) bool {
	return func(document node) bool {
		return document.kind() == "" && slices.ContainsFunc(paths, func(path string) bool { return document.at(path).exists() })
	}
}

var isNodeConfig = isKind("node.eks.aws", "NodeConfig")

var nodeadmPlaces = []place{
	{"spec.kubelet.config", builder.fields},
	{"spec.kubelet.flags", builder.flagLines},
	{"spec.kubelet.maxPodsExpression", cannotRead("the expression")},
}

var formats = []format{
	{name: "nodeadm", matches: isNodeConfig, places: nodeadmPlaces},
	{name: "Karpenter", matches: isKind("karpenter.k8s.aws", "EC2NodeClass"), places: []place{
		{"spec.userData", builder.userData},
		{"spec.kubelet", fieldsExcept(karpenterException)},
	}},
	{name: "eksctl", matches: isKind("eksctl.io", "ClusterConfig"), poolLists: []string{"nodeGroups", "managedNodeGroups"}, places: []place{
		{"maxPodsPerNode", field("maxPods")},
		{"labels", builder.labels},
		{"taints", builder.taints},
		{"kubeletExtraConfig", builder.fields},
		{"overrideBootstrapCommand", builder.userData},
		{"preBootstrapCommands", cannotRead(aScript)},
		{"launchTemplate", cannotRead("the user data of the launch template")},
		{"bottlerocket.settings.kubernetes", cannotRead("Bottlerocket's own form of the settings")},
	}},
	{name: "OpenShift", matches: isKind("machineconfiguration.openshift.io", "KubeletConfig"), places: []place{
		{"spec.kubeletConfig", fieldsExcept(openShiftException)},
		{"spec.logLevel", flag("v")},
		{"spec.autoSizingReserved", cannotRead("the choice of reservations")},
		{"spec.tlsSecurityProfile", cannotRead("the TLS profile")},
	}},
	{name: "Talos", matches: hasAny("machine.kubelet", "machine.type"), places: []place{
		{"machine.kubelet.clusterDNS", field("clusterDNS")},
		{"machine.kubelet.extraConfig", builder.fields},
		{"machine.kubelet.extraArgs", builder.flagPairs},
	}},
	// A key that ends in + adds to that of an earlier file.
	{name: "k3s or RKE2", matches: hasAny("kubelet-arg", "kubelet-arg+", "node-label", "node-label+", "node-taint", "node-taint+"), places: []place{
		{"node-label", builder.labels},
		{"node-label+", builder.labels},
		{"node-taint", builder.taints},
		{"node-taint+", builder.taints},
		{"kubelet-arg", builder.flagItems},
		{"kubelet-arg+", builder.flagItems},
	}},
}

// foreignFormats give the kubelet's settings other names, types or defaults, so they are recognised and not read.
var foreignFormats = []format{
	{name: "kOps", matches: func(d node) bool { return d.group() == "kops.k8s.io" || d.group() == "kops" }},
	{name: "GKE", matches: func(d node) bool {
		return hasAny("kubeletConfig", "linuxConfig")(d) || isKind("cloud.google.com", "ComputeClass")(d)
	}},
	{name: "AKS", matches: func(d node) bool {
		return hasAny("cpuCfsQuota", "cpuCfsQuotaPeriod", "imageGcHighThreshold", "imageGcLowThreshold", "containerLogMaxSizeMB", "podMaxPids")(d) ||
			isKind("karpenter.azure.com", "AKSNodeClass")(d)
	}},
	{name: "kubespray", matches: func(d node) bool {
		return d.kind() == "" && slices.ContainsFunc(d.keys(), func(key string) bool { return strings.HasPrefix(key, "kubelet_") })
	}},
}

func (b builder) readPlaces(root node, places []place) {
	for _, p := range places {
		if n := root.at(p.path); n.exists() {
			p.read(b, n)
		}
	}
}

func (f *finder) readFormat(document node, of format) {
	if len(of.poolLists) == 0 {
		f.newPool(of.name, document.at("metadata.name").text()).readPlaces(document, of.places)
	}
	for _, list := range of.poolLists {
		for _, pool := range document.at(list).items() {
			f.newPool(of.name, pool.member("name").text()).readPlaces(pool, of.places)
		}
	}
}
