package conformance

import "k8s.io/kubernetes/pkg/apis/core"

const minorVersion = "1.36"

// This release has no defaulting after admission.
func defaultAfterAdmission(*core.Pod) {}
