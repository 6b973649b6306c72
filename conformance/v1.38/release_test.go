package conformance

import podapi "k8s.io/kubernetes/pkg/api/pod"

const minorVersion = "1.38"

var defaultAfterAdmission = podapi.DefaultPodLevelResources
