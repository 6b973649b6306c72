package fit

import (
	"fmt"
	"sync"

	"github.com/nodefit/nodefit/internal/cow"
)

var volumeBindingCheck = check{
	name: volumeBinding,
	doc:  "No if a claim is unusable, its volume cannot be reached from the node, or its class cannot provision one there. Unknown if that depends on storage capacity or on binding to an existing volume.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		claims, t := q.claimsFor(volumeBinding)
		var judges []func(*node, *report)
		for _, c := range claims {
			kind, _ := c.missing()
			switch unusable := q.unusable(c); {
			case unusable != nil:
				judges = append(judges, func(_ *node, out *report) { out.no(unusable) })
			case kind != "":
			case c.record.bound:
				judges = append(judges, func(n *node, out *report) { q.judgeBoundClaim(c, n, out) })
			default:
				judges = append(judges, q.waitingClaimJudge(c))
			}
		}
		t.onNode = inTurn(judges)
		return t, nil
	},
}

// unusable returns the reason why a claim rules out every node, or nil.
func (q *inquiry) unusable(c podClaim) func() Reason {
	because := func(problem, remedy string) func() Reason {
		return func() Reason {
			words := fmt.Sprintf("claim %s %s", c.claim, problem)
			return Reason{Path: c.path().String(), Summary: words, Problem: words, Remedy: remedy}
		}
	}
	kind, _ := c.missing()
	switch {
	case c.record.lost:
		return because("has lost its volume", "restore the PersistentVolume, or create the claim again")
	case c.record.deleted:
		return because("is being deleted", "wait until the claim is gone, and create it again")
	case q.foreign(c) != nil:
		return q.foreign(c)
	case !c.record.bound && !c.waitsForNode() && kind != "StorageClass":
		return c.unbound
	}
	return nil
}

func (s *state) judgeBoundClaim(c podClaim, n *node, out *report) {
	affinity := c.volume.affinity
	if c.volume.plugin != nil && s.csiNodes.Get(n.name).migrates(c.volume.plugin) {
		affinity = c.volume.migratedAffinity
	}
	if affinity.matches(n) {
		return
	}
	out.no(func() Reason {
		return Reason{
			Path:    c.path().String(),
			Summary: "cannot reach volume " + c.volume.name,
			Problem: fmt.Sprintf("volume %s of claim %s requires %s", c.volume.name, c.claim, affinity.mismatch(n)),
			Remedy:  "make a node available where the volume is, or restore the data to a new volume",
		}
	})
}

// waitingClaimJudge is for a claim that gets its volume once a node is chosen.
// The scheduler binds it to an existing volume if one fits, and otherwise has
// one provisioned.
func (s *state) waitingClaimJudge(c podClaim) func(*node, *report) {
	driver := s.csiDrivers.Get(c.class.provisioner)
	tracksCapacity := driver != nil && driver.tracksCapacity
	mayBind := sync.OnceValue(func() nodeSet { return s.nodesWithVolumeFor(c) })
	return func(n *node, out *report) {
		reason := func(summary, problem, remedy string) Reason {
			return Reason{Path: c.path().String(), Summary: summary, Problem: fmt.Sprintf("claim %s %s", c.claim, problem), Remedy: remedy}
		}
		switch provisions := c.class.provisions() && c.class.topologies.matches(n); {
		case c.record.selectedNode != "" && c.record.selectedNode != n.name:
			out.no(func() Reason {
				return reason("its volume is being provisioned for another node", "is being provisioned for the node "+c.record.selectedNode, "use that node, or create the claim again")
			})
		case provisions && tracksCapacity:
			out.unknown(func() Reason {
				return reason("storage capacity was not checked", "needs room in the storage of the driver "+c.class.provisioner+", which was not checked",
					"compare the claim's size with the driver's CSIStorageCapacity objects")
			})
		case provisions:
		case c.record.selectedNode == "" && mayBind().has(n.slot):
			out.unknown(func() Reason {
				return reason("binding to an existing volume was not checked", "can get no new volume on this node, and whether an existing one would be bound was not checked",
					"bind the claim to a volume with spec.volumeName, and ask again")
			})
		case c.class.provisions():
			out.no(func() Reason {
				return reason("outside the topologies of StorageClass "+c.record.class,
					fmt.Sprintf("has the StorageClass %s, which requires %s", c.record.class, c.class.topologies.mismatch(n)),
					"use a node in the class's allowedTopologies, or another class")
			})
		default:
			out.no(func() Reason {
				return reason("no volume of StorageClass "+c.record.class,
					fmt.Sprintf("has the StorageClass %s, which provisions nothing, and no free volume of that class and size can be reached from the node", c.record.class),
					"create a PersistentVolume for the node")
			})
		}
	}
}

// nodesWithVolumeFor returns the nodes on which an existing volume might be bound to a claim.
func (s *state) nodesWithVolumeFor(c podClaim) nodeSet {
	reserved, free := s.bindable.Get(bindingKey{claim: c.claim}), s.bindable.Get(bindingKey{class: c.record.class})
	if !c.class.provisions() && reserved.Len()+free.Len() == 0 {
		// Such a class is made for existing volumes, so they may only have been left out.
		return s.allNodes()
	}
	reachable := s.noNodes()
	for _, volumes := range []cow.Set[*volume]{reserved, free} {
		for v := range volumes.Keys() {
			if !v.unavailable && v.size >= c.record.size {
				reachable.addAll(v.affinity.nodes(s))
			}
		}
	}
	return reachable
}
