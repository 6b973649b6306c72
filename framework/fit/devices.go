package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/cow"
	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/internal/releases"
)

// deviceState is the part of a state that is about dynamic resource allocation (KEP-4381).
type deviceState struct {
	resourceClaims cow.Map[objectKey, *resourceClaim]
	resourceSlices cow.Map[string, *resourceSlice]
	slicesOfPool   cow.Index[devicePool, *resourceSlice]
	// deviceClasses has the extended resources that each class provides, and classesOfResource the reverse.
	deviceClasses     cow.Map[string, []corev1.ResourceName]
	classesOfResource cow.Index[corev1.ResourceName, string]
}

type devicePool struct{ driver, name string }

type device struct {
	pool devicePool
	name string
}

type resourceClaim struct {
	deleted    bool
	controller types.UID
	controlled bool

	allocated bool
	nodes     *nodeSelector
	// devices leaves out those with admin access, which take nothing from the node.
	devices []device
	// skipsNodeOperations is Unknown for a typed claim, in a build that lacks that field.
	skipsNodeOperations Answer
	// awaitsDevice is true if a device has binding conditions that are not met yet (KEP-5007).
	awaitsDevice bool
}

var skipField = late.NewField[resourcev1.DeviceRequestAllocationResult]("skipNodeOperations")

func (s *state) upsertResourceClaim(from *resourcev1.ResourceClaim, source []byte) error {
	c := &resourceClaim{deleted: from.DeletionTimestamp != nil, skipsNodeOperations: No}
	c.controller, c.controlled = controllerUID(from)
	if allocation := from.Status.Allocation; allocation != nil {
		c.allocated, c.nodes = true, newNodeSelector(allocation.NodeSelector)
		root, _ := skipField.Root(late.NewSource(source))
		written := late.Pairs(slices.Collect(root.At("status", "allocation", "devices", "results").Items()))
		for i := range allocation.Devices.Results {
			result := &allocation.Devices.Results[i]
			if !ptr.Deref(result.AdminAccess, false) {
				c.devices = append(c.devices, device{devicePool{result.Driver, result.Pool}, result.Device})
			}
			if source == nil && !skipField.InBuild() {
				c.skipsNodeOperations = Unknown
			} else if skipField.IsSet(result, written.At(i)) {
				c.skipsNodeOperations = Yes
			}
			c.awaitsDevice = c.awaitsDevice || !isReadyToBind(result, from.Status.Devices)
		}
	}
	s.resourceClaims.Set(s.owner, keyOf(from), c)
	return nil
}

func isReadyToBind(result *resourcev1.DeviceRequestAllocationResult, statuses []resourcev1.AllocatedDeviceStatus) bool {
	holds := func(condition string) bool {
		return slices.ContainsFunc(statuses, func(status resourcev1.AllocatedDeviceStatus) bool {
			return status.Driver == result.Driver && status.Pool == result.Pool && status.Device == result.Device &&
				slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type == condition && c.Status == metav1.ConditionTrue })
		})
	}
	return !slices.ContainsFunc(result.BindingFailureConditions, holds) &&
		!slices.ContainsFunc(result.BindingConditions, func(condition string) bool { return !holds(condition) })
}

func (s *state) removeResourceClaim(from *resourcev1.ResourceClaim) {
	s.resourceClaims.Delete(s.owner, keyOf(from))
}

type resourceSlice struct {
	pool devicePool
	// takesFromNode says for each device whether it uses up the node's own CPU or memory.
	takesFromNode map[string]Answer
}

var (
	nodeAllocatableField    = late.NewField[resourcev1.Device]("nodeAllocatableResources")
	nodeAllocatableField136 = late.NewField[resourcev1.Device]("nodeAllocatableResourceMappings")
)

func (s *state) upsertResourceSlice(from *resourcev1.ResourceSlice, source []byte) error {
	s.removeResourceSlice(from)
	if !s.nodeAllocatableDevices {
		return nil // No check reads it.
	}
	slice := &resourceSlice{devicePool{from.Spec.Driver, from.Spec.Pool.Name}, map[string]Answer{}}
	marker := nodeAllocatableField
	if !s.release.AtLeast(releases.V137) {
		marker = nodeAllocatableField136
	}
	root, _ := marker.Root(late.NewSource(source))
	written := late.Pairs(slices.Collect(root.At("spec", "devices").Items()))
	for i := range from.Spec.Devices {
		switch d := &from.Spec.Devices[i]; {
		case source == nil && !marker.InBuild():
			slice.takesFromNode[d.Name] = Unknown
		case marker.IsSet(d, written.At(i)):
			slice.takesFromNode[d.Name] = Yes
		default:
			slice.takesFromNode[d.Name] = No
		}
	}
	s.resourceSlices.Set(s.owner, from.Name, slice)
	s.slicesOfPool.Mark(s.owner, slice.pool, slice, true)
	return nil
}

func (s *state) removeResourceSlice(from *resourcev1.ResourceSlice) {
	if slice := s.resourceSlices.Get(from.Name); slice != nil {
		s.resourceSlices.Delete(s.owner, from.Name)
		s.slicesOfPool.Mark(s.owner, slice.pool, slice, false)
	}
}

// takesFromNode says whether a device uses up its node's CPU or memory. It is
// Unknown if no slice shows that.
func (s *state) takesFromNode(d device) Answer {
	answer := Unknown
	for slice := range s.slicesOfPool.Get(d.pool).Keys() {
		if shown, listed := slice.takesFromNode[d.name]; listed && answer != Yes && shown != Unknown {
			answer = shown
		}
	}
	return answer
}

func (s *state) upsertDeviceClass(from *resourcev1.DeviceClass, _ []byte) error {
	s.removeDeviceClass(from)
	provided := []corev1.ResourceName{corev1.ResourceName(resourcev1.ResourceDeviceClassPrefix + from.Name)}
	if name := from.Spec.ExtendedResourceName; name != nil {
		provided = append(provided, corev1.ResourceName(*name))
	}
	s.deviceClasses.Set(s.owner, from.Name, provided)
	for _, name := range provided {
		s.classesOfResource.Mark(s.owner, name, from.Name, true)
	}
	return nil
}

func (s *state) removeDeviceClass(from *resourcev1.DeviceClass) {
	for _, name := range s.deviceClasses.Get(from.Name) {
		s.classesOfResource.Mark(s.owner, name, from.Name, false)
	}
	s.deviceClasses.Delete(s.owner, from.Name)
}

// comesFromDeviceClass reports whether the scheduler would look for an extended
// resource among DRA devices, as it does where no device plugin offers it.
func (s *state) comesFromDeviceClass(name corev1.ResourceName, n *node) bool {
	return s.deviceClassResources && n.allocatable.get(name) == 0 && s.classesOfResource.Get(name).Len() > 0
}
