package conformance

import (
	"fmt"
	"slices"
)

// Pods are generated as JSON with the fields of every release. A release's own
// types drop those it lacks, as its API server does.

// No two of these are equal in value; respelling is a listed difference.
var sizes = map[string][]string{
	"cpu":               {"0", "100m", "250m", "1", "1500m", "2", "7"},
	"memory":            {"0", "100M", "256Mi", "1Gi", "1.5Gi", "7Ei", "9223372036854775806"},
	"ephemeral-storage": {"1Gi", "20G"},
	"hugepages-2Mi":     {"0", "2Mi", "64Mi"},
	"example.com/gpu":   {"1", "4"},
	"pids":              {"512", "4096"},
	"swap":              {"1Gi"},
}

var rareResources = []string{"ephemeral-storage", "hugepages-2Mi", "example.com/gpu", "pids", "swap"}

func (d dice) amounts() object {
	list := object{}
	for _, name := range []string{"cpu", "memory"} {
		if !d.oneIn(5) {
			list[name] = pick(d, sizes[name]...)
		}
	}
	for d.oneIn(3) {
		name := pick(d, rareResources...)
		list[name] = pick(d, sizes[name]...)
	}
	return list
}

// maybe sets a key once in n times.
func (d dice) maybe(n int, into object, key string, value func() any) {
	if d.oneIn(n) {
		into[key] = value()
	}
}

func (d dice) resources() object {
	resources := object{}
	for _, key := range []string{"requests", "limits"} {
		if list := d.amounts(); len(list) > 0 && !d.oneIn(4) {
			resources[key] = list
		}
	}
	return resources
}

func (d dice) list(most int, item func(i int) any) []any {
	list := make([]any, d.IntN(most+1))
	for i := range list {
		list[i] = item(i)
	}
	return list
}

func (d dice) securityContext() any {
	context := object{}
	d.maybe(2, context, "seccompProfile", func() any { return object{"type": pick(d, "OCI", "RuntimeDefault")} })
	d.maybe(2, context, "cgroupOptions", func() any { return pick(d, object{}, object{"mountMode": "Writable"}, object{"mountMode": nil}) })
	return context
}

func (d dice) container(name string) object {
	c := object{"name": name, "resources": d.resources()}
	d.maybe(10, c, "restartPolicyRules", func() any {
		return d.list(2, func(int) any { return object{"action": pick(d, "Restart", "RestartAllContainers")} })
	})
	d.maybe(6, c, "volumeMounts", func() any {
		return d.list(2, func(int) any {
			return object{"name": "v0", "bindMountOptions": pick[any](d, nil, []any{}, []any{"noexec"})}
		})
	})
	d.maybe(8, c, "securityContext", d.securityContext)
	d.maybe(25, c, "hostCgroupNamespace", func() any { return pick[any](d, true, false, nil) })
	d.maybe(25, c, "restartPolicy", func() any { return pick(d, "Always", "Never") })
	return c
}

func (d dice) emptyDir() any {
	emptyDir := object{"medium": pick(d, "Memory", "Memory", "")}
	if !d.oneIn(4) {
		emptyDir["sizeLimit"] = pick(d, "1Gi", "1024Mi", "2Gi")
	}
	return emptyDir
}

func (d dice) volume(name string) object {
	if !d.oneIn(4) {
		return object{"name": name, "emptyDir": d.emptyDir()}
	}
	return object{"name": name, "projected": object{"sources": d.list(2, func(int) any {
		return pick(d, object{}, object{"podCertificate": object{"keyType": pick(d, "ED25519", "MLDSA44", "MLDSA65", "MLDSA87")}})
	})}}
}

func (d dice) pod() object {
	spec := object{
		"containers": append(d.list(2, func(i int) any { return d.container(fmt.Sprint("c", i)) }), d.container("app")),
		"initContainers": d.list(pick(d, 0, 1, 3), func(i int) any {
			c := d.container(fmt.Sprint("i", i))
			d.maybe(2, c, "restartPolicy", func() any { return "Always" })
			return c
		}),
		"volumes": d.list(pick(d, 0, 3), func(i int) any { return d.volume(fmt.Sprint("v", i)) }),
	}
	d.maybe(6, spec, "ephemeralContainers", func() any { return []any{d.container("debug")} })
	d.maybe(3, spec, "resources", func() any { return d.resources() })
	d.maybe(3, spec, "overhead", func() any { return d.amounts() })
	d.maybe(4, spec, "hostNetwork", func() any { return true })
	d.maybe(3, spec, "hostUsers", func() any { return d.oneIn(3) })
	d.maybe(10, spec, "podNetwork", func() any { return pick(d, "Isolated", "Default") })
	d.maybe(10, spec, "securityContext", d.securityContext)
	return object{"metadata": object{"name": "pod"}, "spec": spec, "status": d.status(spec)}
}

func (d dice) status(spec object) object {
	status := object{}
	d.maybe(2, status, "qosClass", func() any { return pick(d, "Guaranteed", "Burstable") })
	if d.oneIn(4) {
		return status
	}
	status["containerStatuses"] = d.containerStatuses(spec["containers"].([]any), "departed")
	status["initContainerStatuses"] = d.containerStatuses(spec["initContainers"].([]any), "departed-init")
	d.maybe(3, status, "resources", func() any { return d.resources() })
	d.maybe(3, status, "allocatedResources", func() any { return d.amounts() })
	d.maybe(3, status, "conditions", func() any {
		return []any{object{"type": "Ready"}, object{"type": "PodResizePending", "reason": pick(d, "Infeasible", "Infeasible", "Deferred")}}
	})
	d.maybe(4, status, "nodeAllocatableResourceClaimStatuses", func() any { return d.list(2, d.claim) })
	d.maybe(4, status, "extraNodeAllocatableResources", func() any {
		return d.list(2, func(int) any {
			entry := d.resources()
			entry["containerName"] = pick(d, "", "", "app")
			return entry
		})
	})
	return status
}

func (d dice) containerStatuses(containers []any, departed string) (statuses []any) {
	for _, c := range append(slices.Clone(containers), object{"name": departed}) {
		name := c.(object)["name"]
		if d.oneIn(4) || name == departed && !d.oneIn(4) {
			continue
		}
		status := object{"name": name, "state": object{pick(d, "running", "running", "waiting"): object{}}}
		d.maybe(2, status, "resources", func() any { return d.resources() })
		d.maybe(2, status, "allocatedResources", func() any { return d.amounts() })
		statuses = append(statuses, status)
	}
	d.Shuffle(len(statuses), func(i, j int) { statuses[i], statuses[j] = statuses[j], statuses[i] })
	return statuses
}

func (d dice) claim(int) any {
	amounts := func(keys ...string) []any {
		return d.list(2, func(int) any {
			name := pick(d, "cpu", "memory", "hugepages-2Mi")
			amount := object{"name": name}
			for _, key := range keys {
				d.maybe(2, amount, key, func() any { return pick(d, sizes[name]...) })
			}
			return amount
		})
	}
	return object{
		"containers": []string{"app", "c0", "c1"}[:d.IntN(4)],
		"resources":  d.amounts(),
		"mapping":    amounts("quantity"),
		"overhead":   amounts("perPod", "perContainer"),
	}
}

// updated returns a changed copy of a pod. It avoids the changes on which this
// release's library is at fault; differences_test.go has those.
func (d dice) updated(old object) object {
	pod := *as[object](old)
	spec := pod["spec"].(object)
	anyOf := func(key string) object {
		if list := spec[key].([]any); len(list) > 0 {
			return pick(d, list...).(object)
		}
		return object{}
	}
	reshape := func(key string, added object) {
		switch list := spec[key].([]any); {
		case len(list) < 2 || d.oneIn(3):
			spec[key] = append(list, added)
		case d.oneIn(2):
			spec[key] = list[1:]
		default:
			slices.Reverse(list)
		}
	}
	for i := range d.IntN(3) {
		switch change := d.IntN(10); {
		case change == 0:
			anyOf("containers")["resources"] = d.resources()
		case change == 1:
			anyOf("initContainers")["resources"] = d.resources()
		case change == 2:
			spec["resources"] = pick[any](d, nil, d.resources(), d.resources())
		case change <= 4:
			if volume := anyOf("volumes"); volume["emptyDir"] != nil || target != v137 {
				delete(volume, "projected")
				volume["emptyDir"] = d.emptyDir()
			}
		case change == 5:
			reshape("volumes", d.volume(fmt.Sprint("added", i)))
		case change == 6 && target != v135:
			reshape("containers", d.container(fmt.Sprint("added", i)))
		case change == 7 && target == v135:
			reshape("initContainers", d.container(fmt.Sprint("added-init", i)))
		case change == 8:
			spec["ephemeralContainers"] = []any{d.container("debug")}
		default:
			pod["status"] = d.status(spec)
		}
	}
	return pod
}
