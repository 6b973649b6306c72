package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// Devices is the CPU and memory that a pod's status lists for its DRA claims
// (KEP-5517). Each release has its own form of them, and reads no other.
type Devices struct {
	Claims []deviceClaim `json:"nodeAllocatableResourceClaimStatuses,omitempty"` // 1.36 and 1.37
	Extras []extraEntry  `json:"extraNodeAllocatableResources,omitempty"`        // from 1.38
}

type deviceClaim struct {
	Containers []string            `json:"containers"`
	Resources  corev1.ResourceList `json:"resources"` // 1.36
	Mapping    []claimedAmount     `json:"mapping"`   // 1.37
	Overhead   []claimedAmount     `json:"overhead"`  // 1.37
}

type claimedAmount struct {
	Name         corev1.ResourceName `json:"name"`
	Quantity     *resource.Quantity  `json:"quantity"`
	PerPod       resource.Quantity   `json:"perPod"`
	PerContainer resource.Quantity   `json:"perContainer"`
}

type extraEntry struct {
	ContainerName string `json:"containerName"` // empty for the whole pod
	corev1.ResourceRequirements
}

var (
	claimsField = late.NewField[corev1.PodStatus]("nodeAllocatableResourceClaimStatuses")
	extrasField = late.NewField[corev1.PodStatus]("extraNodeAllocatableResources")

	mappingsSince = releases.V137
	extrasSince   = releases.V138
)

// DevicesInBuild reports whether this build's typed status can hold release v's form.
func DevicesInBuild(v release.Version) bool {
	switch {
	case v.AtLeast(extrasSince):
		return extrasField.InBuild()
	case v.AtLeast(mappingsSince):
		return claimsField.ItemsHave("mapping")
	default:
		return claimsField.ItemsHave("resources")
	}
}

// DevicesOf reads release v's form from a status, or from its JSON if there is any.
func DevicesOf(status *corev1.PodStatus, written decode.Raw, v release.Version) (d Devices, err error) {
	if v.AtLeast(extrasSince) {
		d.Extras, err = late.Read[[]extraEntry](extrasField, status, written)
		return d, err
	}
	d.Claims, err = late.Read[[]deviceClaim](claimsField, status, written)
	for i := range d.Claims {
		if c := &d.Claims[i]; v.AtLeast(mappingsSince) {
			c.Resources = nil
		} else {
			c.Mapping, c.Overhead = nil, nil
		}
	}
	return d, err
}

// IsEmpty reports whether the status lists no claim.
func (d Devices) IsEmpty() bool { return len(d.Claims)+len(d.Extras) == 0 }

// ForPod returns what is added to the sum of the pod's containers, or nil.
func (d Devices) ForPod() *corev1.ResourceRequirements {
	if len(d.Claims) == 0 {
		return d.extraOf("")
	}
	sum := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, c := range d.Claims {
		for name, q := range c.Resources {
			addTo(sum.Requests, name, q)
		}
		c.addMapped(sum.Requests, len(c.Containers))
		c.addMapped(sum.Limits, len(c.Containers))
	}
	return &sum
}

// LimitsOf returns what is added to the limits of one container.
func (d Devices) LimitsOf(container string) corev1.ResourceList {
	if extra := d.extraOf(container); extra != nil {
		return extra.Limits
	}
	sum := corev1.ResourceList{}
	for _, c := range d.Claims {
		if slices.Contains(c.Containers, container) {
			c.addMapped(sum, 1)
		}
	}
	return sum
}

func (d Devices) extraOf(container string) *corev1.ResourceRequirements {
	for i := range d.Extras {
		if d.Extras[i].ContainerName == container {
			return &d.Extras[i].ResourceRequirements
		}
	}
	return nil
}

func (c deviceClaim) addMapped(sum corev1.ResourceList, containers int) {
	for _, mapped := range c.Mapping {
		if mapped.Quantity != nil {
			addTo(sum, mapped.Name, *mapped.Quantity)
		}
	}
	for _, overhead := range c.Overhead {
		perContainers := overhead.PerContainer.DeepCopy()
		perContainers.Mul(int64(containers))
		addTo(sum, overhead.Name, overhead.PerPod)
		addTo(sum, overhead.Name, perContainers)
	}
}

func addTo(sum corev1.ResourceList, name corev1.ResourceName, q resource.Quantity) {
	total := sum[name]
	total.Add(q)
	sum[name] = total
}
