// Package admission refuses a pod update that the pod's node cannot carry
// out, as the API server's NodeDeclaredFeatureValidator does.
//
// A webhook serves [Validator.Handler], an API server calls [Validator.Validate],
// and a controller calls [Validator.CheckUpdate]. Refusals are apimachinery status
// errors, for which errors.IsForbidden or errors.IsBadRequest holds.
//
// It checks declared features (KEP-5328) and nothing else. To learn what would
// become of a resize, use Cluster.CheckResize of package fit.
package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

const (
	defaultReadyTimeout = 5 * time.Second // half of a webhook's default time-out
	readyPollInterval   = 20 * time.Millisecond
)

var (
	pods                    = corev1.Resource("pods")
	dynamicSubresourceSince = releases.V138
)

// NodeGetter looks a node up. client-go's NodeLister is one.
type NodeGetter interface {
	Get(name string) (*corev1.Node, error)
}

// Options configure a [Validator]. Release is required, and so is either Nodes or NodeFunc.
// They hold code, so compare or store them field by field.
type Options struct {
	// Release is that of the control plane.
	Release release.Version
	// Gates are the API server's. Nil means the release's defaults. With
	// NodeDeclaredFeatures off, as it is by default in 1.35, every update is allowed.
	Gates release.FeatureGate
	Nodes NodeGetter
	// NodeFunc looks a node up with the request's context, as a client must that
	// may call the API server. A missing node is a NotFound status error.
	NodeFunc func(ctx context.Context, name string) (*corev1.Node, error)
	// Ready reports whether Nodes has caught up, as an informer's HasSynced
	// does. Nil means always.
	Ready func() bool
	// ReadyTimeout is how long a request waits for Ready before it is
	// refused. Zero means 5 seconds.
	ReadyTimeout time.Duration
}

// Validator checks pod updates. It is safe for concurrent use. Share it by its pointer.
type Validator struct {
	fw      *framework.Framework
	opts    Options
	enabled bool
}

// New returns a validator. A nil framework is the default one.
func New(fw *framework.Framework, opts Options) (*Validator, error) {
	switch {
	case !opts.Release.IsValid():
		return nil, errors.New("admission needs Options.Release, the control plane's version")
	case generic.IsNil(opts.Nodes) && opts.NodeFunc == nil:
		return nil, errors.New("admission needs Options.Nodes or Options.NodeFunc, to look nodes up")
	case !generic.IsNil(opts.Nodes) && opts.NodeFunc != nil:
		return nil, errors.New("admission needs only one of Options.Nodes and Options.NodeFunc")
	case opts.ReadyTimeout < 0:
		return nil, errors.New("admission needs an Options.ReadyTimeout of zero or more")
	}
	enabled, err := releases.DeclaredFeaturesEnabled(opts.Release, opts.Gates)
	if err != nil {
		return nil, err
	}
	if fw == nil {
		fw = framework.Default()
	}
	if nodes := opts.Nodes; opts.NodeFunc == nil {
		opts.NodeFunc = func(_ context.Context, name string) (*corev1.Node, error) { return nodes.Get(name) }
	}
	opts.ReadyTimeout = cmp.Or(opts.ReadyTimeout, defaultReadyTimeout)
	return &Validator{fw, opts, enabled}, nil
}

// Request is a call to the API server.
type Request struct {
	Operation   admissionv1.Operation
	Resource    schema.GroupResource
	Subresource string
	// Object and OldObject are each a *corev1.Pod, an unstructured pod, or a
	// *runtime.Unknown that holds a pod's JSON. The last two keep the fields
	// that this build's k8s.io/api lacks.
	Object, OldObject runtime.Object
}

// Validate returns nil if the request is allowed. It acts only on an update of
// a bound pod whose generation changes, made to the pod itself, to its resize
// subresource or, from 1.38, to its dynamic one.
//
// The error is BadRequest if an object is not a pod, and otherwise as for
// [Validator.CheckUpdate].
func (v *Validator) Validate(ctx context.Context, req Request) error {
	if v == nil || v.fw == nil {
		return errNotBuilt()
	}
	if !v.enabled || req.Operation != admissionv1.Update || req.Resource != pods || !v.watches(req.Subresource) {
		return nil
	}
	newPod, err := podOf(req.Object)
	if err != nil {
		return apierrors.NewBadRequest("the new object is not a pod: " + err.Error())
	}
	if newPod.Spec.NodeName == "" {
		return nil
	}
	oldPod, err := podOf(req.OldObject)
	if err != nil {
		return apierrors.NewBadRequest("the old object is not a pod: " + err.Error())
	}
	if oldPod.Meta.Generation == newPod.Meta.Generation {
		return nil
	}
	return v.CheckUpdate(ctx, oldPod, newPod)
}

func (v *Validator) watches(subresource string) bool {
	return subresource == "" || subresource == "resize" || subresource == "dynamic" && v.opts.Release.AtLeast(dynamicSubresourceSince)
}

// CheckUpdate returns nil if the pod's node declares every feature that the update
// needs. It checks nothing else, so the API server may still refuse the update. It
// does not look at the generation, which only the server raises, so a controller can
// ask with a pod that it has just edited. The node is looked up only if the update needs a feature.
//
// The error is BadRequest for a nil pod, and otherwise Forbidden:
//
//   - a [*MissingFeaturesError] if the node lacks a feature, which is final;
//   - one that wraps [ErrTryAgain] if Ready does not hold in time or before ctx
//     ends, or if the node was not found or could not be looked up;
//   - neither if a rule panics.
func (v *Validator) CheckUpdate(ctx context.Context, oldPod, newPod inference.PodInfo) error {
	switch {
	case v == nil || v.fw == nil:
		return errNotBuilt()
	case !oldPod.IsValid() || !newPod.IsValid():
		return apierrors.NewBadRequest("an update needs both the old and the new pod")
	case !v.enabled || newPod.Spec.NodeName == "":
		return nil
	}
	var podName string
	if newPod.Meta != nil {
		podName = newPod.Meta.Name
	}

	tryAgain := func(cause error, format string, args ...any) error {
		return &undecidedError{apierrors.NewForbidden(pods, podName, fmt.Errorf(format, args...)), cause}
	}
	if generic.IsNil(ctx) {
		ctx = context.Background()
	}
	if !v.becomesReady(ctx) {
		return tryAgain(ctx.Err(), "the list of nodes has not loaded yet; try again")
	}
	required, err := v.fw.ExplainUpdate(oldPod, newPod, v.opts.Release)
	if err != nil {
		return apierrors.NewForbidden(pods, podName, fmt.Errorf("cannot tell which features the update needs: %w", err))
	}
	if len(required) == 0 {
		return nil
	}
	nodeName := newPod.Spec.NodeName
	node, err := v.opts.NodeFunc(ctx, nodeName)
	switch {
	case apierrors.IsNotFound(err) || err == nil && node == nil:
		return tryAgain(err, "node %q was not found, and the update needs %s", nodeName, required)
	case err != nil:
		return tryAgain(err, "node %q could not be looked up (%w), and the update needs %s", nodeName, err, required)
	}
	missing := required.Unmet(matching.NewSet(node.Status.DeclaredFeatures...))
	if len(missing) == 0 {
		return nil
	}
	return &MissingFeaturesError{Pod: podName, Node: nodeName, Missing: missing}
}

func (v *Validator) becomesReady(ctx context.Context) bool {
	if v.opts.Ready == nil || v.opts.Ready() {
		return true
	}
	return wait.PollUntilContextTimeout(ctx, readyPollInterval, v.opts.ReadyTimeout, false,
		func(context.Context) (bool, error) { return v.opts.Ready(), nil }) == nil
}
