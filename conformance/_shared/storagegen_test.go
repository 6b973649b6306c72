package conformance

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (d dice) inTreeDisk() (key string, source object) {
	name, readOnly := fmt.Sprint("disk-", d.IntN(2)), d.oneIn(2)
	switch d.IntN(6) {
	case 0:
		return "gcePersistentDisk", object{"pdName": name, "readOnly": readOnly}
	case 1:
		return "azureDisk", object{"diskName": name, "diskURI": name, "kind": "Managed"}
	case 2:
		return "portworxVolume", object{"volumeID": name}
	case 3:
		return "cinder", object{"volumeID": name}
	}
	return "awsElasticBlockStore", object{"volumeID": pick(d, "", "aws://a/") + "vol-" + name, "readOnly": readOnly}
}

func (d dice) podVolume(i int) any {
	v := object{"name": fmt.Sprint("v", i)}
	switch d.IntN(12) {
	case 0, 1:
		key, source := d.inTreeDisk()
		v[key] = source
	case 2:
		v["iscsi"] = object{"iqn": pick(d, "one", "two"), "targetPortal": "portal", "readOnly": d.oneIn(2)}
	case 3:
		v["rbd"] = object{"monitors": d.some("m1", "m2", "m3"), "image": "image", "readOnly": d.oneIn(2)}
	case 4:
		v["ephemeral"] = object{"volumeClaimTemplate": object{"spec": object{}}}
	default:
		v["persistentVolumeClaim"] = object{"claimName": fmt.Sprint("claim-", d.IntN(worldClaims))}
	}
	return v
}

func (d dice) csiNode(name string) object {
	var drivers []any
	for _, driver := range append(slices.Clone(worldDrivers), "disk.csi.azure.com", "cinder.csi.openstack.org") {
		if !d.oneIn(5) {
			drivers = append(drivers, object{"name": driver, "nodeID": name, "allocatable": pick[any](d, nil, object{"count": d.IntN(3)}, object{"count": 1})})
		}
	}
	meta := object{}
	d.maybe(2, meta, "annotations", func() any {
		return object{corev1.MigratedPluginsAnnotationKey: "kubernetes.io/aws-ebs,kubernetes.io/gce-pd,kubernetes.io/cinder,kubernetes.io/portworx-volume"}
	})
	return newObject("storage.k8s.io/v1", "CSINode", "", name, object{"metadata": meta, "spec": object{"drivers": drivers}})
}

func (d dice) className() string { return fmt.Sprint("class-", d.IntN(4)) }

func (d dice) persistentVolume(name string) object {
	spec := object{"capacity": object{"storage": pick(d, "1Gi", "10Gi")}, "accessModes": []string{"ReadWriteOnce"}, "storageClassName": d.className()}
	if d.oneIn(3) {
		key, source := d.inTreeDisk()
		spec[key] = source
	} else if !d.oneIn(6) {
		spec["csi"] = object{"driver": pick(d, worldDrivers[:3]...), "volumeHandle": name}
	}
	d.maybe(2, spec, "nodeAffinity", func() any {
		term := object{"matchExpressions": []any{object{"key": pick(d, zoneKey, zoneKey, corev1.LabelFailureDomainBetaZone, hostKey), "operator": "In", "values": d.some("a", "b", "c", "node-1")}}}
		d.maybe(8, term, "matchFields", func() any {
			return []any{object{"key": "metadata.name", "operator": "In", "values": []string{d.nodeName()}}}
		})
		return object{"required": object{"nodeSelectorTerms": []any{term}}}
	})
	volumeLabels := object{}
	d.maybe(3, volumeLabels, pick(d, zoneKey, corev1.LabelFailureDomainBetaZone), func() any {
		if spec["gcePersistentDisk"] != nil {
			return pick(d, worldZones...) // The translation of a regional GCE disk wants real zone names.
		}
		return pick(d, "a", "b", "a__c")
	})
	d.maybe(8, volumeLabels, pick(d, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion), func() any { return "north" })
	return newObject("v1", "PersistentVolume", "", name, object{"metadata": object{"labels": volumeLabels}, "spec": spec, "status": object{"phase": "Available"}})
}

// claimWithVolume returns a claim, and its volume if it is bound.
func (d dice) claimWithVolume(namespace, name string) []object {
	annotations, status := object{}, object{}
	meta := object{"annotations": annotations}
	spec := object{
		"accessModes": []string{pick(d, "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")}, "resources": object{"requests": object{"storage": "5Gi"}},
		"storageClassName": d.className(),
	}
	d.maybe(30, annotations, corev1.BetaStorageClassAnnotation, func() any { return pick(d, "", d.className()) })
	d.maybe(30, meta, "deletionTimestamp", func() any { return "2026-01-01T00:00:00Z" })
	d.maybe(30, status, "phase", func() any { return "Lost" })
	claim := newObject("v1", "PersistentVolumeClaim", namespace, name, object{"metadata": meta, "spec": spec, "status": status})
	if d.oneIn(3) {
		d.maybe(5, annotations, "volume.kubernetes.io/selected-node", func() any { return d.nodeName() })
		return []object{claim}
	}
	volume := d.persistentVolume("volume-" + namespace + "-" + name)
	volume["spec"].(object)["claimRef"], volume["status"] = object{"namespace": namespace, "name": name}, object{"phase": "Bound"}
	spec["volumeName"] = volume["metadata"].(object)["name"]
	if !d.oneIn(15) {
		annotations["pv.kubernetes.io/bind-completed"] = "yes"
	}
	return []object{claim, volume}
}

func ownedByArrivingPod(namespace string) []any {
	return []any{object{"apiVersion": "v1", "kind": "Pod", "name": arrivingName, "uid": "Pod-" + namespace + "-" + arrivingName, "controller": true}}
}

func (d dice) storage() (objects []object) {
	for _, namespace := range worldNamespaces {
		for i := range worldClaims {
			objects = append(objects, d.claimWithVolume(namespace, fmt.Sprint("claim-", i))...)
		}
		for _, volume := range []string{"v0", "v1"} {
			ephemeral := d.claimWithVolume(namespace, arrivingName+"-"+volume)
			if !d.oneIn(8) {
				ephemeral[0]["metadata"].(object)["ownerReferences"] = ownedByArrivingPod(namespace)
			}
			objects = append(objects, ephemeral...)
		}
	}
	for i := range 4 {
		class := object{
			"provisioner":       pick(d, worldDrivers[0], worldDrivers[0], worldDrivers[1], "kubernetes.io/aws-ebs", "kubernetes.io/no-provisioner"),
			"volumeBindingMode": pick(d, "Immediate", "WaitForFirstConsumer", "WaitForFirstConsumer", "WaitForFirstConsumer"),
		}
		d.maybe(2, class, "allowedTopologies", func() any {
			return d.list(2, func(int) any {
				return object{"matchLabelExpressions": []any{object{"key": zoneKey, "values": d.some(worldZones...)}}}
			})
		})
		objects = append(objects, newObject("storage.k8s.io/v1", "StorageClass", "", fmt.Sprint("class-", i), class))
	}
	for i := range d.IntN(4) {
		objects = append(objects, d.persistentVolume(fmt.Sprint("free-", i)))
	}
	for _, driver := range worldDrivers {
		if d.oneIn(2) {
			spec := object{"storageCapacity": d.oneIn(4), "preventPodSchedulingIfMissing": d.oneIn(2)}
			objects = append(objects, newObject("storage.k8s.io/v1", "CSIDriver", "", driver, object{"spec": spec}))
		}
	}
	for i := range d.IntN(12) {
		source := object{"persistentVolumeName": fmt.Sprint("volume-default-claim-", d.IntN(worldClaims))}
		spec := object{"attacher": pick(d, worldDrivers[:3]...), "nodeName": d.nodeName(), "source": source}
		objects = append(objects, newObject("storage.k8s.io/v1", "VolumeAttachment", "", fmt.Sprint("attachment-", i), object{"spec": spec}))
	}
	return objects
}

func (d dice) devices() (objects []object) {
	const group, driver = "resource.k8s.io/v1", "devices.example.com"
	class := object{}
	d.maybe(4, class, "extendedResourceName", func() any { return "example.com/gpu" })
	objects = append(objects, newObject(group, "DeviceClass", "", "devices", object{"spec": class}))

	cpus := object{"name": "cpus", "nodeAllocatableResources": object{"cpu": object{"overhead": object{"perPod": "100m"}}},
		"nodeAllocatableResourceMappings": object{"cpu": object{"allocationMultiplier": "100m"}}}
	objects = append(objects, newObject(group, "ResourceSlice", "", "slice", object{"spec": object{
		"driver": driver, "pool": object{"name": "pool", "resourceSliceCount": 1}, "allNodes": true, "devices": []any{object{"name": "plain"}, cpus},
	}}))

	for _, namespace := range worldNamespaces {
		for i := range 4 {
			meta, status := object{}, object{}
			d.maybe(15, meta, "deletionTimestamp", func() any { return "2026-01-01T00:00:00Z" })
			if !d.oneIn(4) {
				meta["ownerReferences"] = ownedByArrivingPod(namespace)
			}
			if !d.oneIn(5) {
				result := object{"request": "one", "driver": driver, "pool": "pool", "device": pick(d, "plain", "cpus")}
				d.maybe(3, result, "skipNodeOperations", func() any { return []string{"NodePrepareResources"} })
				inZones := object{"nodeSelectorTerms": []any{object{"matchExpressions": []any{object{"key": zoneKey, "operator": "In", "values": d.some(worldZones...)}}}}}
				status["allocation"] = object{"devices": object{"results": []any{result}}, "nodeSelector": pick[any](d, nil, inZones)}
			}
			request := object{"name": "one", "exactly": object{"deviceClassName": "devices", "allocationMode": "ExactCount", "count": 1}}
			objects = append(objects, newObject(group, "ResourceClaim", namespace, fmt.Sprint("devices-", i),
				object{"metadata": meta, "spec": object{"devices": object{"requests": []any{request}}}, "status": status}))
		}
	}
	return objects
}
