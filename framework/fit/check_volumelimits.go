package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

var volumeLimitsCheck = check{
	name: volumeLimits,
	doc:  "No if the pod's volumes would exceed a CSI driver's attach limit on the node, or a driver that must be installed there is not.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		claims, t := q.claimsFor(volumeLimits)
		if q.self.holdings == nil {
			return t, nil
		}
		wanted := slices.Clone(q.self.holdings.inlined)
		paths := map[string]*field.Path{}
		for _, c := range claims {
			// Without its volume the claim is Unknown already, and its driver would be a guess.
			if a := c.attachable(); a.driver != "" && (c.record.volume == "" || c.volume != nil) {
				wanted, paths[a.driver] = append(wanted, a), cmp.Or(paths[a.driver], c.path())
			}
		}
		if len(wanted) > 0 {
			t.onNode = func(n *node, out *report) { q.judgeAttachments(wanted, paths, n, out) }
		}
		return t, nil
	},
}

// attachable returns the claim's volume, or until it has one, a stand-in with the driver of its class.
func (c podClaim) attachable() attachable {
	switch {
	case c.volume != nil:
		return c.volume.attachable
	case c.class == nil:
		return attachable{}
	}
	handle := "claim " + c.claim.String()
	if i := slices.IndexFunc(inTreePlugins, func(p *inTreePlugin) bool { return p.name == c.class.provisioner }); i >= 0 {
		return inTreePlugins[i].volume(handle)
	}
	return attachable{driver: c.class.provisioner, handle: handle}
}

// handlesByDriver is a set of volumes.
type handlesByDriver map[string]sets.Set[string]

func (h handlesByDriver) add(driver, handle string) {
	if h[driver] == nil {
		h[driver] = sets.Set[string]{}
	}
	h[driver].Insert(handle)
}

// countsOn reports whether a volume goes through its CSI driver on a node, which may have no CSINode.
func (s *settings) countsOn(a attachable, csi *csiNode) bool {
	return a.driver != "" && (a.plugin == nil || csi != nil && (a.plugin != portworx || s.portworxAlwaysMigrated || csi.migrates(portworx)))
}

func (s *state) judgeAttachments(wanted []attachable, paths map[string]*field.Path, n *node, out *report) {
	csi, needed := s.csiNodes.Get(n.name), handlesByDriver{}
	for _, a := range wanted {
		if s.countsOn(a, csi) {
			needed.add(a.driver, a.handle)
		}
	}
	for _, driver := range slices.Sorted(maps.Keys(needed)) {
		path := cmp.Or(paths[driver], specPath("volumes"))
		var limit *int32
		installed := false
		if csi != nil {
			limit, installed = csi.limits[driver]
		}
		if described := s.csiDrivers.Get(driver); !installed && s.csiDriverRequired && described != nil && (described.mustBeInstalled || !s.csiDriverOptsIn) {
			out.no(func() Reason {
				return Reason{
					Path:    path.String(),
					Summary: "lacks the CSI driver " + driver,
					Problem: fmt.Sprintf("the pod's volume needs the CSI driver %s, which no CSINode lists for this node", driver),
					Remedy:  "run the driver's node plugin there; for a node that does not exist yet, add the CSINode that it would have",
				}
			})
		}
		if limit == nil {
			continue
		}
		inUse, attached := s.volumesOn(n, csi, driver)
		if added := needed[driver].Difference(inUse).Len(); added > 0 && attached+added > int(*limit) {
			out.no(func() Reason {
				return Reason{
					Path:              path.String(),
					Summary:           "at the attach limit of " + driver,
					Problem:           fmt.Sprintf("the pod needs %s of the driver %s; the node has %d attached, and allows %d", text.Count(added, "more volume"), driver, attached, *limit),
					Remedy:            "move pods with such volumes away, or use a node type that can attach more",
					RemovingPodsHelps: needed[driver].Len() <= int(*limit),
				}
			})
		}
	}
}

// volumesOn returns a driver's volumes that the pods of a node use, and the
// number of those together with the ones that are only still attached.
func (s *state) volumesOn(n *node, csi *csiNode, driver string) (inUse sets.Set[string], attached int) {
	inUse = sets.Set[string]{}
	count := func(a attachable) {
		if a.driver == driver && s.countsOn(a, csi) {
			inUse.Insert(a.handle)
		}
	}
	for p := range n.holders.Keys() {
		for _, a := range p.holdings.inlined {
			count(a)
		}
		for _, use := range p.holdings.claims {
			count(s.resolve(use).attachable())
		}
	}
	lingering := sets.Set[string]{}
	for a := range s.attachedTo.Get(n.name).Keys() {
		if v := s.volumes.Get(a.volume); a.driver == driver && v != nil && v.driver != "" && v.plugin == nil && !inUse.Has(v.handle) {
			lingering.Insert(v.handle)
		}
	}
	return inUse, inUse.Len() + lingering.Len()
}
