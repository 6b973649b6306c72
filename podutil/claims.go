package podutil

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/release"
)

// claimStatus holds the DRA amounts of a pod's status, in the shape of each
// release that has them.
type claimStatus struct {
	Claims []claim      `json:"nodeAllocatableResourceClaimStatuses"` // 1.36 and 1.37
	Extras []extraEntry `json:"extraNodeAllocatableResources"`        // from 1.38
}

type claim struct {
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
)

func claimsInBuild(v release.Version) bool {
	switch v {
	case v136:
		return claimsField.ItemsHave("resources")
	case v137:
		return claimsField.ItemsHave("mapping")
	default:
		return extrasField.InBuild()
	}
}

func typedClaims(status *corev1.PodStatus) claimStatus {
	return claimStatus{Claims: reshape[claim](claimsField.Value(status)), Extras: reshape[extraEntry](extrasField.Value(status))}
}

// reshape carries a list of a type that cannot be named here into ours.
func reshape[T any](list any) (items []T) {
	if list != nil {
		// Both steps succeed, since API types round-trip through JSON.
		data, _ := json.Marshal(list)
		_ = json.Unmarshal(data, &items)
	}
	return items
}

func jsonClaims(pod []byte) (claimStatus, error) {
	var decoded struct {
		Status claimStatus `json:"status"`
	}
	if err := decode.JSON(pod, &decoded); err != nil {
		return claimStatus{}, fmt.Errorf("reading a pod's DRA amounts: %w", err)
	}
	return decoded.Status, nil
}

// amounts returns what release v adds to the containers' sum. Each release
// reads only its own shape.
func (s claimStatus) amounts(v release.Version, of side) corev1.ResourceList {
	var sum amounts
	switch {
	case v.AtLeast(v138):
		for i := range s.Extras {
			if s.Extras[i].ContainerName == "" {
				return of.of(&s.Extras[i].ResourceRequirements)
			}
		}
	case v == v137:
		for _, c := range s.Claims {
			c.addTo(&sum)
		}
	case of == requests:
		for _, c := range s.Claims {
			sum.addList(c.Resources)
		}
	}
	return sum.list()
}

func (c claim) addTo(sum *amounts) {
	for _, mapped := range c.Mapping {
		if mapped.Quantity != nil {
			sum.add(mapped.Name, mapped.Quantity)
		}
	}
	for _, overhead := range c.Overhead {
		perContainers := overhead.PerContainer.DeepCopy()
		perContainers.Mul(int64(len(c.Containers)))
		sum.add(overhead.Name, &overhead.PerPod)
		sum.add(overhead.Name, &perContainers)
	}
}
