package conformance

import podapi "k8s.io/kubernetes/pkg/api/pod"

const minorVersion = "1.37"

var defaultAfterAdmission = podapi.DefaultPodLevelResources
