// Package framework implements Node Declared Features (KEP-5328): a kubelet lists the features that it has in
// its Node's status, and a pod that needs one may run only on a node that lists it.
//
// A [Framework] holds feature descriptors. [Default] has Kubernetes' own, and
// [Framework.Register] adds yours. With them it can:
//
//   - discover what a node declares, from its version and configuration alone
//     ([Framework.DiscoverNodeFeatures], [Framework.FillNode]);
//   - infer what a pod or an update needs, once for each pod
//     ([Framework.InferForPodScheduling], [Framework.InferForPodUpdate]);
//   - match the two, once for each node ([Framework.MatchNode]);
//   - explain which fields need a feature ([Framework.ExplainPod],
//     [Framework.ExplainUpdate]) and why a node lacks it ([Framework.ExplainNode]).
//
// Each call takes a Kubernetes release and answers as that release would, whichever k8s.io/api is in the
// build. Declared features began in 1.35, so for an older release nothing is declared or required.
package framework

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

var (
	errNilFramework = errors.New("the framework is nil; use framework.Default or framework.New")
	errNilNode      = errors.New("the node is nil")
	errNoPod        = errors.New("the pod is nil or has no spec")
	errNoVersion    = errors.New("no Kubernetes version was given; pass one from release.Parse or release.Latest")
)

// Framework is a registry of features. It is safe for concurrent use, and
// readers never wait. The zero value has no features. Share it by its
// pointer; to copy one, give its [Framework.Descriptors] to [New].
type Framework struct {
	writers sync.Mutex
	current atomic.Pointer[registry]
}

// registry is an immutable snapshot.
type registry struct {
	descriptors []features.Descriptor // sorted by name
	eras        []era
}

// New returns a framework with just these features.
func New(descriptors ...features.Descriptor) (*Framework, error) {
	f := &Framework{}
	if err := f.Register(descriptors...); err != nil {
		return nil, err
	}
	return f, nil
}

// Default returns a new framework that holds the built-in features.
func Default() *Framework {
	f := &Framework{}
	f.current.Store(newRegistry(features.Builtin()))
	return f
}

// Register adds copies of the descriptors: all of them, or none if one is
// invalid or its name is taken. The error names every problem.
func (f *Framework) Register(descriptors ...features.Descriptor) error {
	if f == nil {
		return errNilFramework
	}
	f.writers.Lock()
	defer f.writers.Unlock()

	all := f.Descriptors()
	taken := make(map[string]bool, len(all)+len(descriptors))
	for _, d := range all {
		taken[d.Name] = true
	}
	var errs []error
	for _, d := range descriptors {
		errs = append(errs, d.Validate())
		if taken[d.Name] {
			errs = append(errs, fmt.Errorf("feature %s: the name is already registered", text.Quote(d.Name)))
		}
		taken[d.Name] = true
		all = append(all, d.Clone())
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	f.current.Store(newRegistry(all))
	return nil
}

func newRegistry(descriptors []features.Descriptor) *registry {
	slices.SortFunc(descriptors, func(a, b features.Descriptor) int { return strings.Compare(a.Name, b.Name) })
	return &registry{descriptors, erasOf(descriptors)}
}

var emptyRegistry registry

func (f *Framework) snapshot() *registry {
	if f != nil {
		if r := f.current.Load(); r != nil {
			return r
		}
	}
	return &emptyRegistry
}

// snapshotFor checks the arguments that every question shares.
func (f *Framework) snapshotFor(v release.Version) (*registry, error) {
	switch {
	case f == nil:
		return nil, errNilFramework
	case !v.IsValid():
		return nil, errNoVersion
	}
	return f.snapshot(), nil
}

func (r *registry) lookup(name string) *features.Descriptor {
	i, found := slices.BinarySearchFunc(r.descriptors, name, func(d features.Descriptor, name string) int {
		return strings.Compare(d.Name, name)
	})
	if !found {
		return nil
	}
	return &r.descriptors[i]
}

// Lookup returns a copy of the descriptor of that name.
func (f *Framework) Lookup(name string) (features.Descriptor, bool) {
	if d := f.snapshot().lookup(name); d != nil {
		return d.Clone(), true
	}
	return features.Descriptor{}, false
}

// Descriptors returns copies of all the descriptors, sorted by name.
func (f *Framework) Descriptors() []features.Descriptor {
	all := slices.Clone(f.snapshot().descriptors)
	for i := range all {
		all[i] = all[i].Clone()
	}
	return all
}

// MatchNode compares required features with those in a node's status. It
// allocates nothing for up to 64 required names.
func (f *Framework) MatchNode(required matching.Set, node *corev1.Node) (matching.Result, error) {
	if node == nil {
		return matching.Result{}, errNilNode
	}
	return matching.Match(required, node.Status.DeclaredFeatures), nil
}

// MatchSet is [Framework.MatchNode] for features that were already discovered.
func (f *Framework) MatchSet(required, declared matching.Set) matching.Result {
	return matching.MatchSet(required, declared)
}
