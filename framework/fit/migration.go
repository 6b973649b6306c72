package fit

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// attachable is a volume as a CSI driver counts it against a node's attach limit.
type attachable struct {
	driver, handle string
	// plugin is set for an in-tree volume, which counts only where it is migrated to CSI.
	plugin *inTreePlugin
}

// inTreePlugin is one of Kubernetes' former volume plugins, whose volumes are
// now served by a CSI driver (KEP-625).
type inTreePlugin struct {
	name, driver string
	// zoneKey is the driver's own label for a zone, if its volumes use one.
	zoneKey string
}

var (
	awsEBS    = &inTreePlugin{"kubernetes.io/aws-ebs", "ebs.csi.aws.com", "topology.ebs.csi.aws.com/zone"}
	azureDisk = &inTreePlugin{"kubernetes.io/azure-disk", "disk.csi.azure.com", ""}
	cinder    = &inTreePlugin{"kubernetes.io/cinder", "cinder.csi.openstack.org", "topology.cinder.csi.openstack.org/zone"}
	gcePD     = &inTreePlugin{"kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "topology.gke.io/zone"}
	portworx  = &inTreePlugin{"kubernetes.io/portworx-volume", "pxd.portworx.com", ""}

	inTreePlugins = []*inTreePlugin{awsEBS, azureDisk, cinder, gcePD, portworx}
)

func (p *inTreePlugin) volume(handle string) attachable { return attachable{p.driver, handle, p} }

// inTreeAttachable returns zero for any other source. zone tells GCE disks of one name apart.
func inTreeAttachable(source *corev1.VolumeSource, zone string) attachable {
	switch {
	case source.AWSElasticBlockStore != nil:
		// The ID may be written as aws://zone/vol-123.
		id := source.AWSElasticBlockStore.VolumeID
		return awsEBS.volume(id[strings.LastIndex(id, "/")+1:])
	case source.AzureDisk != nil:
		return azureDisk.volume(source.AzureDisk.DataDiskURI)
	case source.Cinder != nil:
		return cinder.volume(source.Cinder.VolumeID)
	case source.GCEPersistentDisk != nil:
		return gcePD.volume("projects/UNSPECIFIED/zones/" + cmp.Or(zone, "UNSPECIFIED") + "/disks/" + source.GCEPersistentDisk.PDName)
	case source.PortworxVolume != nil:
		return portworx.volume(source.PortworxVolume.VolumeID)
	}
	return attachable{}
}

func inlineAttachablesOf(spec *corev1.PodSpec) (found []attachable) {
	for i := range spec.Volumes {
		if a := inTreeAttachable(&spec.Volumes[i].VolumeSource, ""); a.plugin != nil {
			found = append(found, a)
		}
	}
	return found
}

func attachableOf(from *corev1.PersistentVolume) attachable {
	spec := &from.Spec
	if spec.CSI != nil {
		return attachable{driver: spec.CSI.Driver, handle: spec.CSI.VolumeHandle}
	}
	source := corev1.VolumeSource{
		AWSElasticBlockStore: spec.AWSElasticBlockStore, AzureDisk: spec.AzureDisk,
		GCEPersistentDisk: spec.GCEPersistentDisk, PortworxVolume: spec.PortworxVolume,
	}
	if spec.Cinder != nil {
		source.Cinder = &corev1.CinderVolumeSource{VolumeID: spec.Cinder.VolumeID}
	}
	return inTreeAttachable(&source, cmp.Or(from.Labels[corev1.LabelFailureDomainBetaZone], from.Labels[corev1.LabelTopologyZone]))
}

// migrateAffinity returns a volume's node affinity as the CSI driver would state
// it: with its own label for the zone, taken from the affinity or else from the
// volume's labels.
func (p *inTreePlugin) migrateAffinity(required *corev1.NodeSelector, volumeLabels map[string]string) *corev1.NodeSelector {
	if p.zoneKey == "" {
		return required
	}
	migrated := cmp.Or(required.DeepCopy(), &corev1.NodeSelector{})
	rename := func(from, to string) (renamed bool) {
		for _, term := range migrated.NodeSelectorTerms {
			for i := range term.MatchExpressions {
				if e := &term.MatchExpressions[i]; e.Key == from {
					e.Key, renamed = to, true
				}
			}
		}
		return renamed
	}
	if rename(corev1.LabelTopologyZone, p.zoneKey) {
		return migrated
	}
	if rename(corev1.LabelFailureDomainBetaZone, p.zoneKey) {
		rename(corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion)
		return migrated
	}

	zones, labelled := volumeLabels[corev1.LabelTopologyZone]
	if !labelled {
		if zones, labelled = volumeLabels[corev1.LabelFailureDomainBetaZone]; !labelled {
			return required
		}
		rename(corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion)
	}
	if len(migrated.NodeSelectorTerms) == 0 {
		migrated.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	inZone := corev1.NodeSelectorRequirement{Key: p.zoneKey, Operator: corev1.NodeSelectorOpIn, Values: strings.Split(zones, zoneSeparator)}
	for i := range migrated.NodeSelectorTerms {
		term := &migrated.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, inZone)
	}
	return migrated
}
