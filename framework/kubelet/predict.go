package kubelet

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

// Predict returns the Node that a kubelet of release v with this configuration would
// register: its capacity and allocatable resources, labels, taints, version and declared
// features. A nil framework is the default one. It fails if that kubelet would not start.
//
// The Node has resources only with [kubeletconfig.OnMachine]. Its name is that of
// --hostname-override, or else "predicted". For many names or sizes, use a [Predictor].
func Predict(fw *framework.Framework, config *kubeletconfig.Config, v release.Version, opts ...kubeletconfig.Option) (*corev1.Node, error) {
	predictor, err := NewPredictor(fw, config, v, opts...)
	if err != nil {
		return nil, err
	}
	return predictor.Node("", nil)
}

// Predictor is [Predict] for one configuration and many machines. It is immutable.
// Share it by its pointer, and compare or store the Nodes that it gives.
type Predictor struct {
	registration *kubeletconfig.Registration
	declared     []string
}

// NewPredictor does all the work that does not depend on the machine's size.
func NewPredictor(fw *framework.Framework, config *kubeletconfig.Config, v release.Version, opts ...kubeletconfig.Option) (*Predictor, error) {
	if fw == nil {
		fw = framework.Default()
	}
	registration, err := config.Registration(v, opts...)
	if err != nil {
		return nil, err
	}
	declared, err := fw.DiscoverNodeFeatures(registration.NodeConfiguration())
	if err != nil {
		return nil, err
	}
	return &Predictor{registration, declared}, nil
}

// Node returns the Node for a machine of this name and capacity, as [kubeletconfig.OnMachine]
// takes it. It fails if the reservations do not fit the machine.
func (p *Predictor) Node(name string, capacity corev1.ResourceList) (*corev1.Node, error) {
	if p == nil {
		return nil, errors.New("the Predictor is nil; get one from NewPredictor")
	}
	node, err := p.registration.Node(name, capacity)
	if err != nil {
		return nil, err
	}
	if len(p.declared) > 0 {
		node.Status.DeclaredFeatures = slices.Clone(p.declared)
	}
	return node, nil
}
