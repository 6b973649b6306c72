package fit_test

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/features"
)

func usesClaim(name string) string {
	return `spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: ` + name + `}}]}`
}

func boundClaim(name string, members ...string) *unstructured.Unstructured {
	return object("PersistentVolumeClaim", name, append(members, `metadata: {annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: `+name+`}`)...)
}

func csiVolume(name string, members ...string) *unstructured.Unstructured {
	return object("PersistentVolume", name, append(members, `spec: {csi: {driver: disk.example.com, volumeHandle: `+name+`}}`)...)
}

func waitingClass(members ...string) *unstructured.Unstructured {
	return object("StorageClass", "fast", append([]string{`provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer`}, members...)...)
}

const (
	onlyInZoneB  = `allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [b]}]}]`
	zoneBVolume  = `spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [b]}]}]}}}`
	noProvisions = `provisioner: kubernetes.io/no-provisioner`
	fastVolume   = `spec: {storageClassName: fast, capacity: {storage: 1Gi}}`
	ephemeral    = `spec: {volumes: [{name: scratch, ephemeral: {}}]}`
	iscsiDisk    = `spec: {volumes: [{name: disk, iscsi: {iqn: target}}]}`
)

var (
	dataPod      = pod(usesClaim("data"))
	waitingClaim = object("PersistentVolumeClaim", "data", `spec: {storageClassName: fast, resources: {requests: {storage: 1Gi}}}`)
	oneVolumeMax = object("CSINode", "n", `spec: {drivers: [{name: disk.example.com, allocatable: {count: 1}}]}`)
)

var volumeScenarios = []scenario{
	{name: "a bound volume, and no CSINode or class", objects: objects{boundClaim("data", `spec: {storageClassName: fast}`), csiVolume("data")}, pod: dataPod, want: "Yes"},
	{name: "a claim that was not given", pod: dataPod, want: "Unknown VolumeBinding", says: "PersistentVolumeClaim default/data was not given"},
	{name: "a volume that was not given", objects: objects{boundClaim("data")}, pod: dataPod, want: "Unknown VolumeBinding", says: "PersistentVolume data was not given"},
	{name: "a class that was not given", objects: objects{waitingClaim}, pod: dataPod, want: "Unknown VolumeBinding", says: "StorageClass fast was not given"},
	{name: "a volume in another zone", objects: objects{boundClaim("data"), csiVolume("data", zoneBVolume)}, pod: dataPod, want: "No VolumeBinding", says: "zone in (b) (the node has zone=a)"},
	{name: "a volume labelled for other zones", pod: dataPod, want: "No VolumeZone", says: "is in b and c",
		objects: objects{node("n", `metadata: {labels: {topology.kubernetes.io/zone: a}}`), boundClaim("data"), csiVolume("data", `metadata: {labels: {failure-domain.beta.kubernetes.io/zone: b__c}}`)}},
	{name: "a claim that is being deleted", objects: objects{boundClaim("data", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`), csiVolume("data")}, pod: dataPod, want: "No VolumeBinding", says: "is being deleted"},
	{name: "a lost claim", objects: objects{boundClaim("data", `status: {phase: Lost}`), csiVolume("data")}, pod: dataPod, want: "No VolumeBinding", says: "has lost its volume"},
	{name: "an unbound immediate claim", objects: objects{waitingClaim, waitingClass(`volumeBindingMode: Immediate`)}, pod: dataPod, want: "No VolumeBinding, No VolumeZone", says: "is not bound yet"},
	{name: "a waiting claim", objects: objects{waitingClaim, waitingClass()}, pod: dataPod, want: "Yes"},
	{name: "outside the allowed topologies", objects: objects{waitingClaim, waitingClass(onlyInZoneB)}, pod: dataPod, want: "No VolumeBinding", says: "StorageClass fast, which requires zone in (b)"},
	{name: "an existing volume might do", objects: objects{waitingClaim, waitingClass(onlyInZoneB), csiVolume("free", fastVolume)}, pod: dataPod, want: "Unknown VolumeBinding", says: "an existing one"},
	{name: "local volumes that were not given", objects: objects{waitingClaim, waitingClass(noProvisions)}, pod: dataPod, want: "Unknown VolumeBinding"},
	{name: "local volumes elsewhere", objects: objects{waitingClaim, waitingClass(noProvisions), csiVolume("free", fastVolume, zoneBVolume)}, pod: dataPod, want: "No VolumeBinding", says: "provisions nothing"},
	{name: "storage capacity", objects: objects{waitingClaim, waitingClass(), object("CSIDriver", "disk.example.com", `spec: {storageCapacity: true}`)}, pod: dataPod, want: "Unknown VolumeBinding", says: "CSIStorageCapacity"},
	{name: "an ephemeral volume without its claim", pod: pod(ephemeral), want: "Unknown VolumeBinding", says: "default/pod-scratch"},
	{name: "an ephemeral volume with a foreign claim", objects: objects{boundClaim("pod-scratch"), csiVolume("pod-scratch")}, pod: pod(ephemeral), want: "No VolumeBinding", says: "does not own"},
	{name: "ReadWriteOncePod in use", pod: dataPod, want: "No VolumeRestrictions", says: "is used by default/other",
		objects: objects{otherZone, podOn("far", "other", usesClaim("data")), boundClaim("data", `spec: {accessModes: [ReadWriteOncePod]}`), csiVolume("data")}},
	{name: "ReadWriteOncePod in the pod's own use", pod: dataPod, want: "Yes",
		objects: objects{podOn("n", "pod", usesClaim("data")), boundClaim("data", `spec: {accessModes: [ReadWriteOncePod]}`), csiVolume("data")}},
	{name: "a disk that cannot be shared", objects: objects{podOn("n", "other", iscsiDisk)}, pod: pod(iscsiDisk), want: "No VolumeRestrictions", says: "spec.volumes[0].iscsi"},
	{name: "the attach limit", pod: dataPod, want: "No NodeVolumeLimits", says: "has 1 attached, and allows 1",
		objects: objects{oneVolumeMax, boundClaim("data"), csiVolume("data"), boundClaim("logs"), csiVolume("logs"), podOn("n", "other", usesClaim("logs"))}},
	{name: "a shared volume counts once", objects: objects{oneVolumeMax, boundClaim("data"), csiVolume("data"), podOn("n", "other", usesClaim("data"))}, pod: dataPod, want: "Yes"},
	{name: "a volume that is still attached", pod: dataPod, want: "No NodeVolumeLimits", objects: objects{oneVolumeMax, boundClaim("data"), csiVolume("data"), csiVolume("old"),
		object("VolumeAttachment", "old", `spec: {nodeName: "n", attacher: disk.example.com, source: {persistentVolumeName: old}}`)}},
	{name: "a driver that must be installed", pod: dataPod, want: "No NodeVolumeLimits", says: "no CSINode lists",
		objects: objects{boundClaim("data"), csiVolume("data"), object("CSIDriver", "disk.example.com", `spec: {preventPodSchedulingIfMissing: true}`)}},
	{name: "an in-tree volume under its driver's zone label", pod: dataPod, want: "No VolumeBinding", says: "topology.ebs.csi.aws.com/zone in (a)", objects: objects{
		boundClaim("data"), object("PersistentVolume", "data", `metadata: {labels: {topology.kubernetes.io/zone: a}}, spec: {awsElasticBlockStore: {volumeID: vol-1}}`),
		object("CSINode", "n", `metadata: {annotations: {storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs}}`)}},
}

func allocatedClaim(result string) *unstructured.Unstructured {
	return object("ResourceClaim", "gpu", `status: {allocation: {devices: {results: [{driver: d, pool: p, device: one, `+result+`}]}}}`)
}

var (
	devicePod       = pod(`spec: {resourceClaims: [{name: gpu, resourceClaimName: gpu}]}`)
	nodeAllocatable = map[string]bool{features.DRANodeAllocatableResources: true}
	cpuDevice       = object("ResourceSlice", "s", `spec: {driver: d, pool: {name: p}, devices: [{name: one, nodeAllocatableResources: {cpu: {}}}]}`)
)

var deviceScenarios = []scenario{
	{name: "a ResourceClaim that was not given", pod: devicePod, want: "Unknown DynamicResources", says: "ResourceClaim default/gpu was not given"},
	{name: "an unallocated claim", objects: objects{object("ResourceClaim", "gpu")}, pod: devicePod, want: "Unknown DynamicResources", says: "is not allocated yet"},
	{name: "a claim template", pod: pod(`spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}`), want: "Unknown DynamicResources", says: "from its template"},
	{name: "an allocated claim", objects: objects{allocatedClaim("")}, pod: devicePod, want: "Yes"},
	{name: "devices on another node", pod: devicePod, want: "No DynamicResources", says: "require the node other",
		objects: objects{object("ResourceClaim", "gpu", `status: {allocation: {nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [other]}]}]}}}`)}},
	{name: "skipped node operations", objects: objects{allocatedClaim("skipNodeOperations: ['*']")}, pod: devicePod, want: "No DynamicResources", says: "needs the feature DRAOptionalNodeOperations"},
	{name: "skipped node operations, declared", objects: objects{allocatedClaim("skipNodeOperations: ['*']"), node("n", `status: {declaredFeatures: [DRAOptionalNodeOperations]}`)}, pod: devicePod, want: "Yes"},
	{name: "a device that is not ready", objects: objects{allocatedClaim("bindingConditions: [Attached]")}, pod: devicePod, want: "Unknown DynamicResources", says: "binding conditions"},
	{name: "a node-allocatable device", release: v138, gates: nodeAllocatable, objects: objects{allocatedClaim(""), cpuDevice}, pod: devicePod, want: "No DynamicResources", says: "DRAExtraNodeAllocatableResources"},
	{name: "a node-allocatable device in 1.37", gates: nodeAllocatable, objects: objects{allocatedClaim(""), cpuDevice}, pod: devicePod, want: "Unknown DynamicResources", says: "was not counted"},
	{name: "a slice that was not given", release: v138, gates: nodeAllocatable, objects: objects{allocatedClaim("")}, pod: devicePod, want: "Unknown DynamicResources", says: "no ResourceSlice"},
	{name: "an extended resource from a DeviceClass", objects: objects{object("DeviceClass", "gpu", `spec: {extendedResourceName: example.com/gpu}`)}, pod: pod(wantsGPU), want: "Unknown DynamicResources", says: "would come from a DeviceClass"},
}
