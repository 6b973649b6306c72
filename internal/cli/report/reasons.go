package report

// Reason is the kind of a finding. Programs rely on these names.
type Reason string

// The reasons. [Reasons] says what each means.
const (
	Unschedulable     Reason = "Unschedulable"
	NoNodeCanRun      Reason = "NoNodeCanRun"
	NoRoom            Reason = "NoRoom"
	InvalidPod        Reason = "InvalidPod"
	KubeletRefuses    Reason = "KubeletRefuses"
	MissingFeature    Reason = "MissingFeature"
	NodeOvercommitted Reason = "NodeOvercommitted"
	DaemonSetStuck    Reason = "DaemonSetStuck"
	NoNodeSelected    Reason = "NoNodeSelected"
	SchedulingGated   Reason = "SchedulingGated"
	Undecided         Reason = "Undecided"
	NodeNotFound      Reason = "NodeNotFound"
	VersionSkew       Reason = "VersionSkew"
	DeprecatedLabel   Reason = "DeprecatedLabel"
	InvalidLabelValue Reason = "InvalidLabelValue"
	KubeletConfig     Reason = "KubeletConfig"
	PartialSettings   Reason = "PartialSettings"
	StaleFeatures     Reason = "StaleFeatures"
	Stranded          Reason = "Stranded"
	NotRecreated      Reason = "NotRecreated"
	NeedsFeature      Reason = "NeedsFeature"
	Fits              Reason = "Fits"
	DuplicateKey      Reason = "DuplicateKey"
	DuplicateObject   Reason = "DuplicateObject"
	NotListed         Reason = "NotListed"
	NotRead           Reason = "NotRead"
	UnusableInput     Reason = "UnusableInput"
)

// Reasons returns a sentence for each reason.
func Reasons() map[Reason]string {
	return map[Reason]string{
		Unschedulable:     "A pod that is not bound fits no node now.",
		NoNodeCanRun:      "No node could run a workload's pod, even if the node were empty.",
		NoRoom:            "A workload's pod fits no node today, only because of the pods that are or are not there.",
		InvalidPod:        "The API server would refuse to create the pod.",
		KubeletRefuses:    "The kubelet of a bound pod's node would reject the pod, or could not start it.",
		MissingFeature:    "A bound pod needs a feature that its node does not declare.",
		NodeOvercommitted: "A node's running pods conflict, so its kubelet would reject some of them when it restarts.",
		DaemonSetStuck:    "A DaemonSet makes a pod for a node on which that pod cannot run.",
		NoNodeSelected:    "A DaemonSet makes a pod for no node.",
		SchedulingGated:   "A pod is held back by a scheduling gate.",
		Undecided:         "The input cannot decide whether a pod fits. The remedy says what to add.",
		NodeNotFound:      "A pod's node is not in the input.",
		VersionSkew:       "A kubelet is newer than the control plane, or more than three minor versions older.",
		DeprecatedLabel:   "An object uses a deprecated node label.",
		InvalidLabelValue: "A node affinity term has a value that no label can have.",
		KubeletConfig:     "A kubelet setting or flag is wrong. An error means that the kubelet would not start.",
		PartialSettings:   "An installer's file has only a part of the kubelet's settings, and no base was given.",
		StaleFeatures:     "After the change a Node would go on declaring features that its kubelet lacks.",
		Stranded:          "A drained pod's replacement would fit no other node.",
		NotRecreated:      "A drained pod has no controller to bring it back.",
		NeedsFeature:      "A pod needs a declared feature. This is listed when there is no node to check it against.",
		Fits:              "A pod or a workload fits. This is listed only with --all.",
		DuplicateKey:      "A YAML key is repeated, and its last value was used.",
		DuplicateObject:   "Two objects of one name differ, and the last was used.",
		NotListed:         "A kind could not be listed in the live cluster.",
		NotRead:           "A file in a directory has kubelet settings that cannot be read.",
		UnusableInput:     "The input cannot be used, so nothing was judged.",
	}
}
