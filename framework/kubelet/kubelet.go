// Package kubelet does a kubelet's work for declared features (KEP-5328): it lists them in the Node's status,
// admits or rejects pods, and reports updates that the node cannot carry out. It also predicts the Node that a
// kubelet would register; see [Predict].
//
// As in Kubernetes, a kubelet before 1.35, or one whose NodeDeclaredFeatures
// gate is off, declares nothing and checks nothing.
package kubelet

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// The reasons that Kubernetes' kubelet uses.
const (
	// ReasonPodFeatureUnsupported is the reason of a rejected pod.
	ReasonPodFeatureUnsupported = "PodFeatureUnsupported"
	// ReasonFailedFeaturesCheck is the reason of the event for an update.
	ReasonFailedFeaturesCheck = "FailedNodeDeclaredFeaturesCheck"
)

var rejectsResizesSince = releases.V138

var errNotBuilt = errors.New("the Kubelet is nil or zero; create it with kubelet.New")

// Kubelet holds what one node declares. It is safe for concurrent use. Share it by its pointer.
type Kubelet struct {
	fw     *framework.Framework
	cfg    features.NodeConfiguration
	checks bool
	// stated is true if the features were given as a list, and are not discovered.
	stated  bool
	writers sync.Mutex
	current atomic.Pointer[matching.Set]
}

// New discovers the features of a node. A nil framework is the default one.
func New(fw *framework.Framework, cfg features.NodeConfiguration) (*Kubelet, error) {
	if fw == nil {
		fw = framework.Default()
	}
	checks, err := releases.DeclaredFeaturesEnabled(cfg.Version, cfg.FeatureGates)
	if err != nil {
		return nil, err
	}
	k := &Kubelet{fw: fw, cfg: cfg, checks: checks}
	k.cfg.Runtime = nil
	if _, err := k.Rediscover(cfg.Runtime); err != nil {
		return nil, err
	}
	return k, nil
}

// NewDeclaring returns a kubelet of release v that declares just the given
// features, as a virtual kubelet must, whose abilities do not follow from feature
// gates. It checks pods and updates in every release from 1.35, whatever the default of
// the gate NodeDeclaredFeatures. A nil framework is the default one.
func NewDeclaring(fw *framework.Framework, v release.Version, featureNames ...string) (*Kubelet, error) {
	if !v.AtLeast(releases.FirstWithDeclaredFeatures) {
		return nil, fmt.Errorf("a kubelet can declare features only from %s, and the release is %s", releases.FirstWithDeclaredFeatures, v)
	}
	declared := matching.NewSet(featureNames...)
	if err := matching.ValidateDeclaredFeatures(declared.Names(), nil).ToAggregate(); err != nil {
		return nil, fmt.Errorf("the API server would refuse these features: %w", err)
	}
	if fw == nil {
		fw = framework.Default()
	}
	k := &Kubelet{fw: fw, cfg: features.NodeConfiguration{Version: v}, checks: true, stated: true}
	k.current.Store(&declared)
	return k, nil
}

// Rediscover replaces what is known of the container runtime, discovers
// again, and reports whether the declared features changed. It also picks up
// features registered since. Admission goes on meanwhile. The features of a
// kubelet from [NewDeclaring] never change.
func (k *Kubelet) Rediscover(capabilities map[features.Capability]bool) (changed bool, err error) {
	if k == nil || k.fw == nil {
		return false, errNotBuilt
	}
	if k.stated {
		return false, nil
	}
	k.writers.Lock()
	defer k.writers.Unlock()
	cfg := k.cfg
	cfg.Runtime = capabilities
	names, err := k.fw.DiscoverNodeFeatures(cfg)
	if err != nil {
		return false, err
	}
	before, after := k.DeclaredFeatures(), matching.NewSet(names...)
	k.current.Store(&after)
	return !after.Equal(before), nil
}

// DeclaredFeatures returns what the node declares now.
func (k *Kubelet) DeclaredFeatures() matching.Set {
	if k != nil {
		if declared := k.current.Load(); declared != nil {
			return *declared
		}
	}
	return matching.Set{}
}

// SetNodeStatus writes status.declaredFeatures to node, and reports whether
// that changed it. A nil node is left alone.
func (k *Kubelet) SetNodeStatus(node *corev1.Node) (changed bool) {
	names := k.DeclaredFeatures().Names()
	if node == nil || slices.Equal(node.Status.DeclaredFeatures, names) {
		return false
	}
	node.Status.DeclaredFeatures = names
	return true
}

// Decision says whether the node can run a pod, or carry out an update.
type Decision struct {
	Allowed bool
	// Reason and Message are for the pod's status or the event. They are empty if Allowed.
	Reason, Message string
	// Missing has the features that the node lacks, with the fields that need
	// them. It is empty if the pod could not be examined.
	Missing framework.Requirements
	// Infeasible is true for a resize that the kubelet must not carry out. Give the
	// pod the condition PodResizePending, with the reason Infeasible and this Message.
	Infeasible bool
}

// Admit decides on a pod from its spec and its status. No pod is exempt: ask
// for static pods too, and for running ones after a restart. A pod that cannot
// be examined is rejected.
func (k *Kubelet) Admit(pod inference.PodInfo) Decision {
	return k.decide(ReasonPodFeatureUnsupported, "the pod", func() (framework.Requirements, error) {
		return k.fw.ExplainPod(pod, k.cfg.Version)
	})
}

// EventRecorder is the part of client-go's record.EventRecorder that is needed here.
type EventRecorder interface {
	Event(object runtime.Object, eventType, reason, message string)
}

// CheckUpdate decides on an update, and if the node cannot carry it out,
// records a Warning event on newPod. The recorder may be nil.
//
// Up to 1.37 Kubernetes' kubelet goes ahead with the update either way. From 1.38 it
// rejects a resize that needs a missing feature, and the decision is then Infeasible.
// Kubernetes' own event for that has the reason ResizeInfeasible; to match it, pass a nil recorder.
func (k *Kubelet) CheckUpdate(oldPod, newPod *corev1.Pod, recorder EventRecorder) Decision {
	decision := k.CheckUpdateInfo(inference.FromPod(oldPod), inference.FromPod(newPod))
	if !decision.Allowed && !generic.IsNil(recorder) && newPod != nil {
		recorder.Event(newPod, corev1.EventTypeWarning, decision.Reason, decision.Message)
	}
	return decision
}

// CheckUpdateInfo is [Kubelet.CheckUpdate] for pods from [inference.FromJSON] or
// [inference.FromUnstructured], which keep the fields that this build lacks. It
// records no event: do that with the decision's Reason and Message.
func (k *Kubelet) CheckUpdateInfo(oldPod, newPod inference.PodInfo) Decision {
	decision := k.decide(ReasonFailedFeaturesCheck, "the update", func() (framework.Requirements, error) {
		return k.fw.ExplainUpdate(oldPod, newPod, k.cfg.Version)
	})
	decision.Infeasible = len(decision.Missing) > 0 && k.cfg.Version.AtLeast(rejectsResizesSince) && workload.IsResized(oldPod.Spec, newPod.Spec)
	return decision
}

func (k *Kubelet) decide(reason, subject string, explain func() (framework.Requirements, error)) Decision {
	if k == nil || k.fw == nil {
		return Decision{Reason: reason, Message: errNotBuilt.Error()}
	}
	if !k.checks {
		return Decision{Allowed: true}
	}
	required, err := explain()
	if err != nil {
		return Decision{Reason: reason, Message: fmt.Sprintf("cannot tell what %s needs: %v", subject, err)}
	}
	missing := required.Unmet(k.DeclaredFeatures())
	if len(missing) == 0 {
		return Decision{Allowed: true}
	}
	return Decision{Reason: reason, Missing: missing, Message: fmt.Sprintf("this node does not declare the features that %s needs: %s", subject, missing)}
}
