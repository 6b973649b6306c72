package fit

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/cow"
	"github.com/nodefit/nodefit/kubeletconfig"
)

var (
	errNoCluster = errors.New("the Cluster is nil or zero; create it with fit.NewCluster")
	errNoPod     = errors.New("the pod is nil or has no spec")
)

// Cluster holds what the checks need to know of a cluster's objects, and not
// the objects themselves. It is safe for concurrent use. Each question is
// answered for one moment, and a long question does not hold up changes.
//
// Share a Cluster by its pointer, and copy it with [Cluster.Fork].
type Cluster struct {
	// writing is held for the whole of a change, which for a simulation can be
	// seconds. Readers never take it.
	writing sync.Mutex

	mutex   sync.Mutex // guards the fields below
	current *state
	// shared is true if a reader or a fork may hold current, which must then stay as it is.
	shared      bool
	eventErrors eventErrors
}

// NewCluster returns an empty cluster.
func NewCluster(opts Options) (*Cluster, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	return &Cluster{current: &state{settings: s, owner: new(cow.Owner)}}, nil
}

// Upsert adds an object, or replaces the one of the same kind, namespace and
// name. Objects may come in any order. A missing namespace means "default".
//
// The kinds are Node, Pod, Namespace, LimitRange, RuntimeClass,
// PersistentVolume, PersistentVolumeClaim, StorageClass, CSINode, CSIDriver,
// VolumeAttachment, ResourceClaim, ResourceSlice and DeviceClass, typed or
// unstructured. Any other kind is an error that wraps [ErrUnusedKind]. A typed
// object has only the fields of the k8s.io/api in the build, so give an
// unstructured one if the cluster is newer than that.
//
// A pod takes room only while it is bound or nominated to a node, and has not
// finished. If its anti-affinity is invalid it takes room without those terms,
// as in the scheduler, and the error says so.
func (c *Cluster) Upsert(obj runtime.Object) error {
	o, err := readObject(obj)
	if err != nil {
		return err
	}
	return c.write(o.upsert)
}

// Delete removes the object of the same kind, namespace and name, if there is
// one. The pods of a deleted node stop counting, and count again if it returns.
func (c *Cluster) Delete(obj runtime.Object) error {
	o, err := readObject(obj)
	if err != nil {
		return err
	}
	return c.write(o.remove)
}

// SetKubeletConfig gives the configuration of a node's kubelet, which the Node
// does not show. It decides the checks that are Unknown without it, such as
// that of an unsafe sysctl. It is kept until the node is deleted, or a nil
// config is set. The node may be added later. A partial config is refused,
// since the checks would guess at the rest of it.
func (c *Cluster) SetKubeletConfig(node string, config *kubeletconfig.Config) error {
	if config.IsPartial() {
		return errors.New("these are only a part of the kubelet's settings; give the rest as well, such as the node's /configz")
	}
	return c.write(func(s *state) error {
		s.setKubeletConfig(node, config)
		return nil
	})
}

// Fork returns an independent copy, in constant time: changes to either never
// reach the other. The fork of a nil cluster is nil.
func (c *Cluster) Fork() *Cluster {
	s, err := c.snapshot()
	if err != nil {
		return nil
	}
	return &Cluster{current: s, shared: true}
}

// Nodes returns the names of the nodes, sorted.
func (c *Cluster) Nodes() []string {
	s, err := c.snapshot()
	if err != nil {
		return nil
	}
	return s.namesOf(s.allNodes())
}

// Check says whether the pod would be scheduled to the node and run there.
//
// A pod without a status, as from [inference.FromTemplate] or [TemplateOf], is
// first made into the pod that the API server would store. A pod of the same
// namespace and name in the cluster is treated as the pod itself, so the pod does not compete with its own
// requests, ports or anti-affinity. The answer for a node that was not given is Unknown.
//
// The error is for a pod that cannot be read, such as one with an invalid label selector.
func (c *Cluster) Check(pod inference.PodInfo, node string) (Verdict, error) {
	q, err := c.inquire(pod, Scheduler)
	if err != nil {
		return Verdict{}, err
	}
	return q.verdict(node), nil
}

// CheckBound is [Cluster.Check] with the kubelet's rules alone, for the node in
// the pod's spec.nodeName. A cordon, a NoSchedule taint or anti-affinity does
// not stop a pod that is already bound. The pod is judged as if it were the
// last to arrive on its node, and without a resize that is still pending.
func (c *Cluster) CheckBound(pod inference.PodInfo) (Verdict, error) {
	if pod.IsValid() && pod.Spec.NodeName == "" {
		return Verdict{}, errors.New("the pod has no spec.nodeName; use Check or Survey for a pod that is not bound")
	}
	q, err := c.inquire(pod, Kubelet)
	if err != nil {
		return Verdict{}, err
	}
	return q.verdict(pod.Spec.NodeName), nil
}

// CheckNode is [Cluster.Check] for a caller who has only a pod, a node and the
// pods on that node. The answer is Unknown for a pod whose volumes, affinity or
// spread constraints depend on more. Other nodes' pods are not seen, so neither
// is any anti-affinity of theirs that covers a whole zone.
func CheckNode(opts Options, pod inference.PodInfo, node *corev1.Node, podsOnNode []*corev1.Pod) (Verdict, error) {
	c, err := NewCluster(opts)
	if err != nil {
		return Verdict{}, err
	}
	c.current.oneNodeOnly = true
	if err := c.Upsert(node); err != nil {
		return Verdict{}, err
	}
	for i, other := range podsOnNode {
		if other == nil {
			return Verdict{}, fmt.Errorf("pod %d of the node's pods is nil", i)
		}
		bound := *other
		bound.Name, bound.Spec.NodeName = cmp.Or(other.Name, fmt.Sprint("(unnamed pod ", i, ")")), node.Name
		if err := c.Upsert(&bound); err != nil {
			return Verdict{}, err
		}
	}
	return c.Check(pod, node.Name)
}

// snapshot returns the state at this moment, which will not change.
func (c *Cluster) snapshot() (*state, error) {
	if c == nil {
		return nil, errNoCluster
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil {
		return nil, errNoCluster
	}
	c.shared = true
	return c.current, nil
}

func (c *Cluster) inquire(pod inference.PodInfo, judge Component) (*inquiry, error) {
	s, err := c.snapshot()
	if err != nil {
		return nil, err
	}
	return s.inquire(pod, judge)
}

// write makes a short change, in place unless the state is shared.
func (c *Cluster) write(change func(*state) error) error {
	if c == nil {
		return errNoCluster
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil {
		return errNoCluster
	}
	if c.shared {
		c.current, c.shared = c.current.clone(), false
	}
	return change(c.current)
}

// transact makes a long change beside the readers, who see all of it or none.
// change gets a state that it must leave alone, and returns the new one.
func (c *Cluster) transact(change func(*state) (*state, error)) error {
	if c == nil {
		return errNoCluster
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	s, err := c.snapshot()
	if err == nil {
		s, err = change(s)
	}
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.current = s
	return nil
}
