package conformance

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A world is a small cluster, generated as JSON with the fields of every
// release. Names and values come from short lists, so that objects collide.

const (
	zoneKey     = corev1.LabelTopologyZone
	hostKey     = corev1.LabelHostname
	worldNodes  = 10
	worldClaims = 10
)

var (
	worldNamespaces = []string{"default", "shop", "ops"}
	worldZones      = []string{"a", "b", "c"}
	worldDrivers    = []string{"disk.example.com", "files.example.com", "ebs.csi.aws.com", "pd.csi.storage.gke.io", "pxd.portworx.com"}
	taintKeys       = []string{"gpu", "tier", corev1.TaintNodeUnschedulable, corev1.TaintNodeNotReady, corev1.TaintNodeNetworkUnavailable}
	taintValues     = []string{"", "yes", "5", "10", "-3", "05"}
	taintEffects    = []string{"NoSchedule", "NoExecute", "PreferNoSchedule"}
)

func newObject(apiVersion, kind, namespace, name string, members object) object {
	meta, _ := members["metadata"].(object)
	if meta == nil {
		meta = object{}
	}
	meta["name"], meta["uid"] = name, kind+"-"+namespace+"-"+name
	if namespace != "" {
		meta["namespace"] = namespace
	}
	members["apiVersion"], members["kind"], members["metadata"] = apiVersion, kind, meta
	return members
}

func (d dice) nodeName() string { return fmt.Sprint("node-", d.IntN(worldNodes+1)) }

// some returns one or two different choices.
func (d dice) some(choices ...string) []string {
	return slices.Compact([]string{pick(d, choices...), pick(d, choices...)}[:1+d.IntN(2)])
}

func (d dice) world() (objects []object) {
	for i := range worldNodes {
		objects = append(objects, d.node(fmt.Sprint("node-", i)))
		if !d.oneIn(5) {
			objects = append(objects, d.csiNode(fmt.Sprint("node-", i)))
		}
	}
	for _, name := range append(slices.Clone(worldNamespaces), "nominated") {
		team := object{corev1.LabelMetadataName: name, "team": pick(d, "red", "blue")}
		objects = append(objects, newObject("v1", "Namespace", "", name, object{"metadata": object{"labels": team}}))
	}
	for i := range 10 + d.IntN(25) {
		objects = append(objects, d.runningPod(fmt.Sprint("pod-", i)))
	}
	return slices.Concat(objects, d.storage(), d.devices())
}

func (d dice) node(name string) object {
	nodeLabels := object{"pool": pick(d, "general", "general", "gpu")}
	if !d.oneIn(12) {
		nodeLabels[hostKey] = pick(d, name, name, name, name, name, name, "shared")
	}
	zone := pick(d, worldZones...)
	if !d.oneIn(6) {
		nodeLabels[zoneKey] = zone
	}
	for _, key := range []string{corev1.LabelFailureDomainBetaZone, "topology.ebs.csi.aws.com/zone", "topology.gke.io/zone"} {
		d.maybe(3, nodeLabels, key, func() any { return zone })
	}
	d.maybe(2, nodeLabels, corev1.LabelTopologyRegion, func() any { return pick(d, "north", "south") })
	d.maybe(2, nodeLabels, "cores", func() any { return pick(d, "4", "16", "many") })

	allocatable := object{"cpu": pick(d, "2", "3920m", "16"), "memory": pick(d, "4Gi", "14Gi"), "pods": pick(d, "3", "110", "110")}
	d.maybe(2, allocatable, "ephemeral-storage", func() any { return "10G" })
	d.maybe(3, allocatable, "example.com/gpu", func() any { return pick(d, "0", "1", "4") })
	d.maybe(3, allocatable, "hugepages-2Mi", func() any { return "64Mi" })
	return newObject("v1", "Node", "", name, object{
		"metadata": object{"labels": nodeLabels},
		"spec": object{"unschedulable": d.oneIn(10), "taints": d.list(pick(d, 0, 0, 2), func(int) any {
			return object{"key": pick(d, taintKeys...), "value": pick(d, taintValues...), "effect": pick(d, taintEffects...)}
		})},
		"status": object{"allocatable": allocatable, "declaredFeatures": slices.DeleteFunc(featureNames(), func(string) bool { return d.oneIn(3) })},
	})
}

func (d dice) nodeRequirement() any {
	switch d.IntN(6) {
	case 0:
		return object{"key": "cores", "operator": pick(d, "Gt", "Lt"), "values": []string{pick(d, "4", "8", "8", "eight")}}
	case 1:
		return object{"key": pick(d, "cores", zoneKey), "operator": pick(d, "Exists", "DoesNotExist")}
	case 2:
		return object{"key": "pool", "operator": pick(d, "In", "NotIn"), "values": d.some("general", "gpu")}
	}
	return object{"key": pick(d, zoneKey, zoneKey, corev1.LabelFailureDomainBetaZone), "operator": pick(d, "In", "In", "NotIn"), "values": d.some(worldZones...)}
}

func (d dice) requiredNodes() any {
	term := func(int) any {
		term := object{"matchExpressions": d.list(2, func(int) any { return d.nodeRequirement() })}
		d.maybe(5, term, "matchFields", func() any {
			return []any{object{"key": "metadata.name", "operator": pick(d, "In", "NotIn"), "values": []string{d.nodeName()}}}
		})
		return term
	}
	return object{"nodeSelectorTerms": append(d.list(1, term), term(0))}
}

func (d dice) podSelector() any {
	app := pick(d, "web", "db", "cache")
	return pick[any](d, nil, object{}, object{"matchLabels": object{"app": app}}, object{"matchLabels": object{"app": app}},
		object{"matchLabels": object{"app": app, "version": "1"}},
		object{"matchExpressions": []any{object{"key": "app", "operator": pick(d, "In", "NotIn"), "values": d.some("web", "db", "cache")}}},
		object{"matchExpressions": []any{object{"key": "version", "operator": pick(d, "Exists", "DoesNotExist")}}})
}

func (d dice) affinityTerm(int) any {
	term := object{"topologyKey": pick(d, hostKey, hostKey, zoneKey, "pool"), "labelSelector": d.podSelector()}
	d.maybe(4, term, "namespaces", func() any { return d.some(worldNamespaces...) })
	d.maybe(4, term, "namespaceSelector", func() any {
		return pick(d, object{}, object{"matchLabels": object{"team": "red"}}, object{"matchLabels": object{corev1.LabelMetadataName: "shop"}})
	})
	return term
}

const required = "requiredDuringSchedulingIgnoredDuringExecution"

func (d dice) affinityTerms() any {
	return object{required: append(d.list(1, d.affinityTerm), d.affinityTerm(0))}
}

func (d dice) toleration(int) any {
	toleration := object{"key": pick(d, taintKeys...), "operator": pick(d, "", "Equal", "Exists", "Exists", "Gt", "Lt")}
	if toleration["operator"] != "Exists" {
		toleration["value"] = pick(d, taintValues...)
	} else if d.oneIn(4) {
		delete(toleration, "key")
	}
	d.maybe(2, toleration, "effect", func() any { return pick(d, taintEffects...) })
	if toleration["effect"] == "NoExecute" {
		d.maybe(2, toleration, "tolerationSeconds", func() any { return pick(d, 60, 600) })
	}
	return toleration
}

func (d dice) modestRequests() object {
	requests := object{"cpu": pick(d, "0", "100m", "100m", "500m", "2"), "memory": pick(d, "0", "128Mi", "128Mi", "3Gi")}
	d.maybe(8, requests, "ephemeral-storage", func() any { return "4G" })
	d.maybe(12, requests, "example.com/gpu", func() any { return pick(d, "0", "1", "2") })
	d.maybe(15, requests, "hugepages-2Mi", func() any { return "32Mi" })
	return requests
}

func (d dice) modestContainer(name string) object {
	c := object{"name": name, "image": "app:1", "resources": object{"requests": d.modestRequests()}}
	d.maybe(5, c, "ports", func() any {
		return []any{object{"containerPort": 80, "hostPort": pick(d, 0, 80, 443), "protocol": pick(d, "", "TCP", "UDP"), "hostIP": pick(d, "", "0.0.0.0", "192.0.2.1", "192.0.2.2")}}
	})
	return c
}

// basePod has what matters both in a pod that runs and in one that arrives.
func (d dice) basePod(name string) (pod, spec object) {
	spec = object{
		"containers": append(d.list(pick(d, 0, 1), func(int) any { return d.modestContainer("second") }), d.modestContainer("app")),
		"initContainers": d.list(pick(d, 0, 0, 2), func(i int) any {
			c := d.modestContainer(fmt.Sprint("init-", i))
			d.maybe(2, c, "restartPolicy", func() any { return "Always" })
			return c
		}),
		"volumes":  d.list(pick(d, 0, 0, 2), d.podVolume),
		"affinity": object{},
		"priority": pick(d, 0, 0, 10),
	}
	d.maybe(10, spec, "overhead", func() any { return object{"cpu": "250m"} })
	d.maybe(10, spec, "resources", func() any { return object{"requests": object{"cpu": pick(d, "1", "3")}} })
	d.maybe(6, spec["affinity"].(object), "podAntiAffinity", d.affinityTerms)
	podLabels := object{"app": pick(d, "web", "db", "cache")}
	d.maybe(2, podLabels, "version", func() any { return pick(d, "1", "2") })
	namespace := pick(d, "default", "default", "default", "shop", "ops")
	status := object{}
	d.maybe(4, status, "containerStatuses", func() any {
		return []any{object{"name": "app", "allocatedResources": d.modestRequests(), "resources": object{"requests": d.modestRequests()}}}
	})
	d.maybe(10, status, "conditions", func() any {
		return []any{object{"type": "PodResizePending", "status": "True", "reason": "Infeasible"}}
	})
	return newObject("v1", "Pod", namespace, name, object{"metadata": object{"labels": podLabels}, "spec": spec, "status": status}), spec
}

func (d dice) runningPod(name string) object {
	pod, spec := d.basePod(name)
	status := pod["status"].(object)
	switch d.IntN(15) {
	case 0:
		// The scheduler patches a nominated pod into what it has prepared, and so may
		// miss its anti-affinity, its volumes and its part in a spread. We count them all.
		spec["affinity"], spec["volumes"] = nil, nil
		status["nominatedNodeName"] = d.nodeName()
		delete(pod["metadata"].(object), "labels")
		pod["metadata"].(object)["namespace"] = "nominated"
	case 1:
		spec["nodeName"], status["phase"] = d.nodeName(), pick(d, "Succeeded", "Failed")
	case 2:
		spec["nodeName"], pod["metadata"].(object)["deletionTimestamp"] = d.nodeName(), "2026-01-01T00:00:00Z"
	default:
		spec["nodeName"] = d.nodeName()
	}
	return pod
}

// constrain adds what ties a pod to some nodes.
func (d dice) constrain(spec object) {
	spec["tolerations"] = d.list(pick(d, 0, 3), d.toleration)
	d.maybe(6, spec, "nodeSelector", func() any { return pick(d, object{"pool": "general"}, object{"pool": "gpu", zoneKey: "a"}) })
	d.maybe(4, spec["affinity"].(object), "nodeAffinity", func() any { return object{required: d.requiredNodes()} })
	d.maybe(20, spec, "nodeName", func() any { return d.nodeName() })
}

func (d dice) spreadConstraint(int) any {
	c := object{
		"topologyKey": pick(d, zoneKey, zoneKey, hostKey, "pool"), "maxSkew": pick(d, 1, 1, 2), "labelSelector": d.podSelector(),
		"whenUnsatisfiable": pick(d, "DoNotSchedule", "DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"),
	}
	d.maybe(4, c, "minDomains", func() any { return pick(d, 2, 4) })
	d.maybe(3, c, "nodeAffinityPolicy", func() any { return pick(d, "Honor", "Ignore") })
	d.maybe(3, c, "nodeTaintsPolicy", func() any { return pick(d, "Honor", "Ignore") })
	d.maybe(4, c, "matchLabelKeys", func() any { return []string{"version"} })
	return c
}

const arrivingName = "arriving"

func (d dice) arrivingPod() object {
	pod, spec := d.basePod(arrivingName)
	d.constrain(spec)
	d.maybe(5, spec["affinity"].(object), "podAffinity", d.affinityTerms)
	d.maybe(3, spec, "topologySpreadConstraints", func() any { return append(d.list(1, d.spreadConstraint), d.spreadConstraint(0)) })
	d.maybe(30, spec, "schedulingGates", func() any { return []any{object{"name": "example.com/quota"}} })
	d.maybe(7, spec, "resourceClaims", func() any {
		claim := fmt.Sprint("devices-", d.IntN(4))
		if d.oneIn(3) {
			pod["status"].(object)["resourceClaimStatuses"] = []any{object{"name": "devices", "resourceClaimName": pick[any](d, claim, claim, nil)}}
			return []any{object{"name": "devices", "resourceClaimTemplateName": "devices"}}
		}
		return []any{object{"name": "devices", "resourceClaimName": claim}}
	})
	d.needFeatures(spec)
	return pod
}

func (d dice) needFeatures(spec object) {
	app := spec["containers"].([]any)[0].(object)
	d.maybe(10, app, "restartPolicyRules", func() any { return []any{object{"action": "RestartAllContainers"}} })
	d.maybe(15, app, "volumeMounts", func() any { return []any{object{"name": "v0", "bindMountOptions": []string{"noexec"}}} })
}
