package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/cow"
	"github.com/nodefit/nodefit/internal/late"
)

// storageState is the part of a state that the volume checks read.
type storageState struct {
	claims  cow.Map[objectKey, *claim]
	volumes cow.Map[string, *volume]
	// bindable lists each volume under the claim that it is reserved for, or else under its class.
	bindable       cow.Index[bindingKey, *volume]
	storageClasses cow.Map[string, *storageClass]
	csiDrivers     cow.Map[string, *csiDriver]
	csiNodes       cow.Map[string, *csiNode]
	attachments    cow.Map[string, *attachment]
	attachedTo     cow.Index[string, *attachment] // by node name
}

type bindingKey struct {
	class string
	claim objectKey
}

// The annotations that the volume controller and the scheduler write on a claim.
const (
	bindCompletedAnnotation = "pv.kubernetes.io/bind-completed"
	selectedNodeAnnotation  = "volume.kubernetes.io/selected-node"
)

// claim is a PersistentVolumeClaim.
type claim struct {
	class, volume string
	// bound is true once the volume controller has completed the binding.
	bound         bool
	lost, deleted bool
	singlePod     bool // ReadWriteOncePod
	size          int64
	// selectedNode is the node for which a volume is being provisioned, if any.
	selectedNode string
	controller   types.UID
	controlled   bool
}

// classOf prefers the annotation that came before the field, as Kubernetes does.
func classOf(meta *metav1.ObjectMeta, fromSpec string) string {
	if class, annotated := meta.Annotations[corev1.BetaStorageClassAnnotation]; annotated {
		return class
	}
	return fromSpec
}

func (s *state) upsertClaim(from *corev1.PersistentVolumeClaim, _ []byte) error {
	c := &claim{
		class:        classOf(&from.ObjectMeta, ptr.Deref(from.Spec.StorageClassName, "")),
		volume:       from.Spec.VolumeName,
		bound:        from.Spec.VolumeName != "" && metav1.HasAnnotation(from.ObjectMeta, bindCompletedAnnotation),
		lost:         from.Status.Phase == corev1.ClaimLost,
		deleted:      from.DeletionTimestamp != nil,
		singlePod:    slices.Contains(from.Spec.AccessModes, corev1.ReadWriteOncePod),
		size:         countOf(corev1.ResourceStorage, from.Spec.Resources.Requests[corev1.ResourceStorage]),
		selectedNode: from.Annotations[selectedNodeAnnotation],
	}
	c.controller, c.controlled = controllerUID(from)
	s.claims.Set(s.owner, keyOf(from), c)
	return nil
}

func (s *state) removeClaim(from *corev1.PersistentVolumeClaim) {
	s.claims.Delete(s.owner, keyOf(from))
}

// volume is a PersistentVolume.
type volume struct {
	name     string
	affinity *nodeSelector
	// migratedAffinity replaces affinity on a node that serves an in-tree volume through CSI.
	migratedAffinity *nodeSelector
	zones            []zoneLabel
	// attachable is zero for a volume that counts towards no attach limit.
	attachable
	binding bindingKey
	size    int64
	// unavailable is true if the volume can be bound to no new claim.
	unavailable bool
}

func (s *state) upsertVolume(from *corev1.PersistentVolume, _ []byte) error {
	s.removeVolume(from)
	v := &volume{
		name:        from.Name,
		zones:       zoneLabelsOf(from.Labels),
		attachable:  attachableOf(from),
		binding:     bindingKey{class: classOf(&from.ObjectMeta, from.Spec.StorageClassName)},
		size:        countOf(corev1.ResourceStorage, from.Spec.Capacity[corev1.ResourceStorage]),
		unavailable: from.DeletionTimestamp != nil,
	}
	var required *corev1.NodeSelector
	if from.Spec.NodeAffinity != nil {
		required = from.Spec.NodeAffinity.Required
	}
	v.affinity = newNodeSelector(required).ignoringNames()
	if v.plugin != nil {
		v.migratedAffinity = newNodeSelector(v.plugin.migrateAffinity(required, from.Labels)).ignoringNames()
	}
	if reserved := from.Spec.ClaimRef; reserved != nil {
		v.binding = bindingKey{claim: objectKey{Namespace: reserved.Namespace, Name: reserved.Name}}
	}
	s.volumes.Set(s.owner, v.name, v)
	s.bindable.Mark(s.owner, v.binding, v, true)
	return nil
}

func (s *state) removeVolume(from *corev1.PersistentVolume) {
	if v := s.volumes.Get(from.Name); v != nil {
		s.volumes.Delete(s.owner, v.name)
		s.bindable.Mark(s.owner, v.binding, v, false)
	}
}

type storageClass struct {
	provisioner string
	// waits is true for the binding mode WaitForFirstConsumer.
	waits      bool
	topologies *nodeSelector
}

func newStorageClass(from *storagev1.StorageClass, _ []byte) *storageClass {
	class := &storageClass{provisioner: from.Provisioner, waits: ptr.Deref(from.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer}
	if len(from.AllowedTopologies) == 0 {
		return class
	}
	class.topologies = &nodeSelector{}
	for _, topology := range from.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, e := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpIn, Values: e.Values})
		}
		class.topologies.terms = append(class.topologies.terms, newNodeTerm(term))
	}
	return class
}

func (c *storageClass) provisions() bool {
	return c.provisioner != "" && c.provisioner != "kubernetes.io/no-provisioner"
}

type csiDriver struct {
	tracksCapacity bool
	// mustBeInstalled is spec.preventPodSchedulingIfMissing.
	mustBeInstalled bool
}

var mustBeInstalledField = late.NewField[storagev1.CSIDriver]("spec.preventPodSchedulingIfMissing")

func newCSIDriver(from *storagev1.CSIDriver, source []byte) *csiDriver {
	mustBeInstalled, _ := late.Read[bool](mustBeInstalledField, from, source) // The API server stores only a boolean there.
	return &csiDriver{ptr.Deref(from.Spec.StorageCapacity, false), mustBeInstalled}
}

type csiNode struct {
	// limits has each installed driver, with nil if it has no attach limit.
	limits map[string]*int32
	// migrated has the in-tree plugins whose volumes the kubelet hands to CSI.
	migrated []string
}

func (s *state) upsertCSINode(from *storagev1.CSINode, _ []byte) error {
	n := &csiNode{limits: map[string]*int32{}, migrated: strings.Split(from.Annotations[corev1.MigratedPluginsAnnotationKey], ",")}
	for _, driver := range from.Spec.Drivers {
		n.limits[driver.Name] = ptr.Deref(driver.Allocatable.DeepCopy(), storagev1.VolumeNodeResources{}).Count
	}
	s.csiNodes.Set(s.owner, from.Name, n)
	return nil
}

func (s *state) removeCSINode(from *storagev1.CSINode) { s.csiNodes.Delete(s.owner, from.Name) }

func (n *csiNode) migrates(plugin *inTreePlugin) bool {
	return n != nil && plugin != nil && slices.Contains(n.migrated, plugin.name)
}

// attachment is a VolumeAttachment. It outlives a pod until the volume is detached.
type attachment struct{ node, driver, volume string }

func (s *state) upsertAttachment(from *storagev1.VolumeAttachment, _ []byte) error {
	s.removeAttachment(from)
	a := &attachment{from.Spec.NodeName, from.Spec.Attacher, ptr.Deref(from.Spec.Source.PersistentVolumeName, "")}
	s.attachments.Set(s.owner, from.Name, a)
	s.attachedTo.Mark(s.owner, a.node, a, true)
	return nil
}

func (s *state) removeAttachment(from *storagev1.VolumeAttachment) {
	if a := s.attachments.Get(from.Name); a != nil {
		s.attachments.Delete(s.owner, from.Name)
		s.attachedTo.Mark(s.owner, a.node, a, false)
	}
}
