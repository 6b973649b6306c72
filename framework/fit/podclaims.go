package fit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// claimUse is a volume of a pod that comes from a PersistentVolumeClaim.
type claimUse struct {
	claim objectKey
	index int // in spec.volumes
	// ephemeral is true for a claim that a controller makes for this one pod (KEP-1698).
	ephemeral bool
}

func claimUsesOf(from *corev1.Pod) (uses []claimUse) {
	for i := range from.Spec.Volumes {
		key, v := keyOf(from), &from.Spec.Volumes[i]
		switch {
		case v.PersistentVolumeClaim != nil:
			key.Name = v.PersistentVolumeClaim.ClaimName
		case v.Ephemeral != nil:
			key.Name = cmp.Or(key.Name, from.GenerateName+"<suffix>") + "-" + v.Name
		default:
			continue
		}
		uses = append(uses, claimUse{key, i, v.PersistentVolumeClaim == nil})
	}
	return uses
}

func (u claimUse) path() *field.Path {
	if u.ephemeral {
		return specPath("volumes").Index(u.index).Child("ephemeral")
	}
	return specPath("volumes").Index(u.index).Child("persistentVolumeClaim", "claimName")
}

// podClaim is a claim of the pod in question, with the objects that it leads to. Any may be nil.
type podClaim struct {
	claimUse
	record *claim
	volume *volume
	class  *storageClass
}

func (s *state) resolve(use claimUse) podClaim {
	c := podClaim{claimUse: use, record: s.claims.Get(use.claim)}
	if c.record != nil {
		c.volume, c.class = s.volumes.Get(c.record.volume), s.storageClasses.Get(c.record.class)
	}
	return c
}

// missing returns the kind and the name of an object without which the claim cannot be judged.
func (c podClaim) missing() (kind, name string) {
	switch {
	case c.record == nil:
		return "PersistentVolumeClaim", c.claim.String()
	case c.record.volume != "" && c.volume == nil:
		return "PersistentVolume", c.record.volume
	case c.record.volume == "" && c.record.class != "" && c.class == nil:
		return "StorageClass", c.record.class
	}
	return "", ""
}

// waitsForNode is true if the claim gets its volume once the scheduler has chosen a node.
func (c podClaim) waitsForNode() bool {
	return c.record.volume == "" && c.class != nil && c.class.waits
}

// The volume checks, which all need the same objects.
const (
	volumeBinding      = "VolumeBinding"
	volumeZone         = "VolumeZone"
	volumeLimits       = "NodeVolumeLimits"
	volumeRestrictions = "VolumeRestrictions"
)

// claimsFor returns the pod's claims that were given, for one volume check. To
// say it only once, the first of those checks that is not skipped gets a test
// which names the objects that were not given.
func (q *inquiry) claimsFor(checkName string) (claims []podClaim, t test) {
	if q.self.holdings == nil {
		return nil, t
	}
	var incomplete []podClaim
	for _, use := range q.self.holdings.claims {
		c := q.resolve(use)
		if c.record != nil {
			claims = append(claims, c)
		}
		if kind, _ := c.missing(); kind != "" {
			incomplete = append(incomplete, c)
		}
	}
	order := []string{volumeBinding, volumeZone, volumeLimits, volumeRestrictions}
	if len(incomplete) > 0 && checkName == order[slices.IndexFunc(order, func(name string) bool { return !q.skipped[name] })] {
		t.everywhere = func(out *report) {
			for _, c := range incomplete {
				out.unknown(c.notGiven)
			}
		}
	}
	return claims, t
}

func (c podClaim) notGiven() Reason {
	kind, name := c.missing()
	reason := notGiven(c.path(), kind, name)
	if c.ephemeral && c.record == nil {
		reason.Remedy = "ask again once the pod exists, and with it the claim of its ephemeral volume"
	}
	return reason
}

// unbound is the reason for a claim that must be bound before the pod can be scheduled.
func (c podClaim) unbound() Reason {
	return Reason{
		Path:    c.path().String(),
		Summary: fmt.Sprintf("claim %s is not bound", c.claim),
		Problem: fmt.Sprintf("claim %s is not bound yet, and it does not wait for a node to be chosen", c.claim),
		Remedy:  "see the claim's events for why it has no volume, or use a StorageClass with the mode WaitForFirstConsumer",
	}
}

// foreign is the reason for an ephemeral volume's claim that belongs to something else, or nil.
func (q *inquiry) foreign(c podClaim) func() Reason {
	if !c.ephemeral || c.record.controlled && c.record.controller == q.pod.UID {
		return nil
	}
	return func() Reason {
		return Reason{
			Path:    c.path().String(),
			Summary: fmt.Sprintf("claim %s belongs to something else", c.claim),
			Problem: fmt.Sprintf("the ephemeral volume needs the claim name %s, which is taken by a claim that the pod does not own", c.claim),
			Remedy:  "delete that claim, or rename the pod or the volume",
		}
	}
}
