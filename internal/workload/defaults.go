package workload

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// SetDefaults fills in what the API server does for a new pod in every known
// release, but for resources: podutil has those.
func SetDefaults(spec *corev1.PodSpec) {
	orValue(&spec.DNSPolicy, corev1.DNSClusterFirst)
	orValue(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	orValue(&spec.SchedulerName, corev1.DefaultSchedulerName)
	orPointer(&spec.SecurityContext, corev1.PodSecurityContext{})
	orPointer(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if *spec.TerminationGracePeriodSeconds < 0 {
		*spec.TerminationGracePeriodSeconds = 1
	}
	orPointer(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	orValue(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName

	for _, c := range Containers(spec) {
		defaultContainer(c)
		// On the host's network, every port of a container is a port of the node.
		for i := 0; spec.HostNetwork && i < len(c.Ports); i++ {
			orValue(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
		}
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func orValue[T comparable](target *T, fallback T) { *target = cmp.Or(*target, fallback) }

func orPointer[T any](target **T, fallback T) { *target = cmp.Or(*target, &fallback) }

func defaultContainer(c *corev1.Container) {
	orValue(&c.ImagePullPolicy, pullPolicyFor(c.Image))
	orValue(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	orValue(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		orValue(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil {
			defaultFieldRef(from.FieldRef)
			if from.FileKeyRef != nil {
				orPointer(&from.FileKeyRef.Optional, false)
			}
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe != nil {
			defaultProbe(probe)
		}
	}
	if hooks := c.Lifecycle; hooks != nil {
		for _, hook := range []*corev1.LifecycleHandler{hooks.PostStart, hooks.PreStop} {
			if hook != nil {
				defaultHTTPGet(hook.HTTPGet)
			}
		}
	}
}

// pullPolicyFor is Always for the tag latest, which an image with neither a tag nor a digest has.
func pullPolicyFor(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || name != "" && !hasTag && !hasDigest {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func defaultProbe(probe *corev1.Probe) {
	orValue(&probe.PeriodSeconds, 10)
	orValue(&probe.TimeoutSeconds, 1)
	orValue(&probe.FailureThreshold, 3)
	orValue(&probe.SuccessThreshold, 1)
	defaultHTTPGet(probe.HTTPGet)
	if probe.GRPC != nil {
		orPointer(&probe.GRPC.Service, "")
	}
}

func defaultHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		orValue(&get.Scheme, corev1.URISchemeHTTP)
		orValue(&get.Path, "/")
	}
}

func defaultFieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		orValue(&ref.APIVersion, "v1")
	}
}

func defaultVolume(v *corev1.VolumeSource) {
	const readableByAll, oneHour = 0o644, 3600
	defaultFiles := func(files []corev1.DownwardAPIVolumeFile) {
		for _, file := range files {
			defaultFieldRef(file.FieldRef)
		}
	}
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.ConfigMap != nil:
		orPointer(&v.ConfigMap.DefaultMode, readableByAll)
	case v.Secret != nil:
		orPointer(&v.Secret.DefaultMode, readableByAll)
	case v.DownwardAPI != nil:
		orPointer(&v.DownwardAPI.DefaultMode, readableByAll)
		defaultFiles(v.DownwardAPI.Items)
	case v.Projected != nil:
		orPointer(&v.Projected.DefaultMode, readableByAll)
		for _, source := range v.Projected.Sources {
			if source.DownwardAPI != nil {
				defaultFiles(source.DownwardAPI.Items)
			}
			if source.ServiceAccountToken != nil {
				orPointer(&source.ServiceAccountToken.ExpirationSeconds, oneHour)
			}
		}
	case v.HostPath != nil:
		orPointer(&v.HostPath.Type, corev1.HostPathUnset)
	case v.Image != nil:
		orValue(&v.Image.PullPolicy, pullPolicyFor(v.Image.Reference))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		orPointer(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	case v.ISCSI != nil:
		orValue(&v.ISCSI.ISCSIInterface, "default")
	case v.RBD != nil:
		orValue(&v.RBD.RBDPool, "rbd")
		orValue(&v.RBD.RadosUser, "admin")
		orValue(&v.RBD.Keyring, "/etc/ceph/keyring")
	case v.AzureDisk != nil:
		orPointer(&v.AzureDisk.Kind, corev1.AzureSharedBlobDisk)
		orPointer(&v.AzureDisk.CachingMode, corev1.AzureDataDiskCachingReadWrite)
		orPointer(&v.AzureDisk.FSType, "ext4")
		orPointer(&v.AzureDisk.ReadOnly, false)
	case v.ScaleIO != nil:
		orValue(&v.ScaleIO.FSType, "xfs")
		orValue(&v.ScaleIO.StorageMode, "ThinProvisioned")
	}
}
