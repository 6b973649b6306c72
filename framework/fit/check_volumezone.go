package fit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var volumeZoneCheck = check{
	name: volumeZone,
	doc:  "No if a claim's volume is labelled with a zone or a region that is not the node's.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		claims, t := q.claimsFor(volumeZone)
		claims = slices.DeleteFunc(claims, func(c podClaim) bool {
			kind, _ := c.missing()
			return c.ephemeral || kind != "" || c.waitsForNode() || c.volume != nil && len(c.volume.zones) == 0
		})
		if len(claims) == 0 {
			return t, nil
		}
		t.onNode = func(n *node, out *report) {
			// A node without any of the labels is taken to be in a cluster of one zone.
			zoned := slices.ContainsFunc(zoneKeys[:], n.labels.Has)
			for _, c := range claims {
				if c.volume == nil {
					out.no(c.unbound)
				} else if zoned {
					judgeZones(c, n, out)
				}
			}
		}
		return t, nil
	},
}

// zoneSeparator joins the zones of a regional volume in one label value.
const zoneSeparator = "__"

// zoneKeys has the two deprecated labels, and then their replacements in the same order.
var zoneKeys = [...]string{corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyZone, corev1.LabelTopologyRegion}

type zoneLabel struct {
	// key is the volume's label, and currentKey is what a node without that label is asked for.
	key, currentKey string
	values          []string
}

func zoneLabelsOf(volumeLabels map[string]string) (zones []zoneLabel) {
	for i, key := range zoneKeys {
		// The scheduler passes over a label that is empty, or has an empty part.
		if values := strings.Split(volumeLabels[key], zoneSeparator); !slices.Contains(values, "") {
			zones = append(zones, zoneLabel{key, zoneKeys[2+i%2], values})
		}
	}
	return zones
}

func judgeZones(c podClaim, n *node, out *report) {
	for _, zone := range c.volume.zones {
		key := zone.key
		if !n.labels.Has(key) {
			key = zone.currentKey
		}
		if !slices.Contains(zone.values, n.labels.Get(key)) {
			out.no(func() Reason {
				return Reason{
					Path:    c.path().String(),
					Summary: "not in the zone of volume " + c.volume.name,
					Problem: fmt.Sprintf("volume %s of claim %s is in %s, and the node has %s", c.volume.name, c.claim, strings.Join(zone.values, " and "), n.labels.describe(key)),
					Remedy:  "make a node available where the volume is, or restore the data to a new volume",
				}
			})
		}
	}
}
