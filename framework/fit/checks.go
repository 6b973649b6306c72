package fit

// check is one named rule of the scheduler or of the kubelet. Each has a file of its own.
type check struct {
	name string
	// doc says when the check does not say Yes.
	doc string
	by  Component
	// kubeletRepeats is true for a rule of the scheduler that the kubelet applies again.
	kubeletRepeats bool
	// prepare does the work that depends only on the pod. It returns the zero
	// test if the pod cannot fail the check.
	prepare func(*inquiry) (test, error)
}

// test is a check that was prepared for one pod. Its parts differ in what they
// look at, so that a survey can run each as seldom as possible. Any may be nil.
type test struct {
	everywhere func(*report)
	onProfile  func(*profile, *report)
	onNode     func(*node, *report)
	// refused returns at once the nodes on which onNode says No. It may be set
	// only if onNode never says Unknown.
	refused func() nodeSet
}

// builtinChecks is in the order in which a pod meets them.
var builtinChecks = []check{
	schedulerNameCheck, schedulingGatesCheck, podGroupCheck,
	nodeNameCheck, cordonCheck, taintsCheck, nodeAffinityCheck, portsCheck, deferredResizeCheck, resourcesCheck,
	volumeRestrictionsCheck, volumeLimitsCheck, volumeBindingCheck, volumeZoneCheck,
	spreadCheck, podAffinityCheck, devicesCheck, declaredFeaturesCheck,

	kubeletConfigCheck, pressureCheck, sysctlsCheck, resourceManagersCheck, osCheck, supplementalGroupsCheck, noExecuteCheck,
	appArmorCheck, podLevelResourcesCheck, kubeletFeaturesCheck, runtimeHandlerCheck,
}

// CheckInfo describes a built-in check.
type CheckInfo struct {
	// Name is the Check of its reasons, and what [Options.Skip] takes.
	Name string    `json:"name"`
	By   Component `json:"by"`
	// Doc says in a sentence when the check does not say Yes.
	Doc string `json:"doc"`
	// ResizeOnly is true for a check that only [Cluster.CheckResize] runs.
	ResizeOnly bool `json:"resizeOnly,omitempty"`
}

// Checks returns the built-in checks, in the order in which they run. Those of
// the API server apply only to a pod that is made from a template, or resized.
func Checks() (all []CheckInfo) {
	for _, c := range admissionChecks {
		all = append(all, CheckInfo{Name: c.name, By: APIServer, Doc: c.doc})
	}
	for _, c := range builtinChecks {
		all = append(all, CheckInfo{Name: c.name, By: c.by, Doc: c.doc})
	}
	for _, c := range resizeChecks {
		all = append(all, CheckInfo{Name: c.name, By: c.by(), Doc: c.doc, ResizeOnly: true})
	}
	return all
}

// inTurn joins several tests of a node into one. It returns nil for none.
func inTurn(judges []func(*node, *report)) func(*node, *report) {
	if len(judges) == 0 {
		return nil
	}
	return func(n *node, out *report) {
		for _, judge := range judges {
			judge(n, out)
		}
	}
}
