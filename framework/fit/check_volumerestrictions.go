package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/cow"
)

var volumeRestrictionsCheck = check{
	name: volumeRestrictions,
	doc:  "No if another pod uses the pod's ReadWriteOncePod claim (KEP-2485), or on this node a disk that two pods cannot share.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		claims, t := q.claimsFor(volumeRestrictions)
		var taken []Reason
		for _, c := range claims {
			if users := q.usersOfSinglePodClaim(c); len(users) > 0 {
				taken = append(taken, Reason{
					Path:              c.path().String(),
					Summary:           fmt.Sprintf("claim %s is in use", c.claim),
					Problem:           fmt.Sprintf("claim %s is ReadWriteOncePod, and is used by %s", c.claim, listPods(users)),
					Remedy:            "stop the other pod first, or give this pod a claim of its own",
					RemovingPodsHelps: true,
				})
			}
		}
		disks := exclusiveDisksOf(&q.pod.Spec)
		if len(taken)+len(disks) == 0 {
			return t, nil
		}
		t.onNode = func(n *node, out *report) {
			for _, reason := range taken {
				out.no(func() Reason { return reason })
			}
			for _, disk := range disks {
				if holders := n.holdersOf(func(held *holdings) bool { return slices.ContainsFunc(held.disks, disk.conflicts) }); len(holders) > 0 {
					out.no(func() Reason {
						return Reason{
							Path:              specPath("volumes").Index(disk.index).Child(disk.source).String(),
							Summary:           "disk " + disk.name + " is in use",
							Problem:           fmt.Sprintf("disk %s is mounted on this node by %s, and cannot be shared", disk.name, listPods(holders)),
							Remedy:            "move the other pod, or mount the disk read-only in both if its type allows that",
							RemovingPodsHelps: true,
						}
					})
				}
			}
		}
		return t, nil
	},
}

func (s *state) usersOfSinglePodClaim(c podClaim) (users []*pod) {
	if c.record.singlePod && !c.ephemeral {
		for p := range s.podsOnNodes([]cow.Set[*pod]{s.claimUsers.Get(c.claim)}) {
			users = append(users, p)
		}
	}
	return users
}

// exclusiveDisk is an inline volume that two pods of one node cannot both write to.
type exclusiveDisk struct {
	source, name string
	// monitors tell Ceph clusters apart. They are nil for the other sources.
	monitors []string
	shared   bool
	index    int // in spec.volumes
}

func exclusiveDisksOf(spec *corev1.PodSpec) (disks []exclusiveDisk) {
	for i := range spec.Volumes {
		switch v := &spec.Volumes[i]; {
		case v.GCEPersistentDisk != nil:
			disks = append(disks, exclusiveDisk{"gcePersistentDisk", v.GCEPersistentDisk.PDName, nil, v.GCEPersistentDisk.ReadOnly, i})
		case v.AWSElasticBlockStore != nil:
			disks = append(disks, exclusiveDisk{"awsElasticBlockStore", v.AWSElasticBlockStore.VolumeID, nil, false, i})
		case v.ISCSI != nil:
			disks = append(disks, exclusiveDisk{"iscsi", v.ISCSI.IQN, nil, v.ISCSI.ReadOnly, i})
		case v.RBD != nil:
			disks = append(disks, exclusiveDisk{"rbd", v.RBD.RBDPool + "/" + v.RBD.RBDImage, slices.Clone(v.RBD.CephMonitors), v.RBD.ReadOnly, i})
		}
	}
	return disks
}

func (d exclusiveDisk) conflicts(other exclusiveDisk) bool {
	same := d.source == other.source && d.name == other.name &&
		(d.source != "rbd" || slices.ContainsFunc(d.monitors, func(monitor string) bool { return slices.Contains(other.monitors, monitor) }))
	return same && (!d.shared || !other.shared)
}
