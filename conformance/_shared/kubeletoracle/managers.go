package main

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/modern-go/reflect2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/kubelet/cadvisor"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubelet/cm/cpumanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/memorymanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/topologymanager"
	"k8s.io/kubernetes/pkg/kubelet/eviction"
	"k8s.io/kubernetes/pkg/kubelet/nodestatus"
	"k8s.io/utils/cpuset"
)

//go:linkname parseResourceList k8s.io/kubernetes/cmd/kubelet/app.parseResourceList
func parseResourceList(map[string]string) (corev1.ResourceList, error)

//go:linkname cgroupLimits k8s.io/kubernetes/pkg/kubelet/cm.getCgroupConfigInternal
func cgroupLimits(reserved corev1.ResourceList, compressibleOnly bool) *cm.ResourceConfig

//go:linkname validateNodeAllocatable k8s.io/kubernetes/pkg/kubelet/cm.(*containerManagerImpl).validateNodeAllocatable
func validateNodeAllocatable(manager unsafe.Pointer) error

// machineInfo describes a machine of two NUMA nodes, as cAdvisor would.
func machineInfo(capacity corev1.ResourceList) object {
	cores := int(capacity.Cpu().Value())
	var hugePages, nodes []any
	for name, amount := range capacity {
		if size, isHuge := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); isHuge {
			page := resource.MustParse(size)
			hugePages = append(hugePages, object{"page_size": page.Value() / 1024, "num_pages": amount.Value() / page.Value()})
		}
	}
	for node := range 2 {
		var own []any
		for core := node * cores / 2; core < (node+1)*cores/2; core++ {
			own = append(own, object{"core_id": core, "socket_id": node, "thread_ids": []int{core}})
		}
		nodes = append(nodes, object{"node_id": node, "memory": capacity.Memory().Value() / 2, "cores": own, "distances": []int{10, 20}})
	}
	return object{"num_cores": cores, "num_sockets": 2, "memory_capacity": capacity.Memory().Value(), "hugepages": hugePages, "topology": nodes}
}

// managerConstructor is never called. It keeps the manager's type in the binary.
var managerConstructor any = cm.NewContainerManager

// newContainerManager returns the kubelet's own container manager, with only
// what reservations need. Its constructor cannot be used, since it changes the host.
func newContainerManager(settings cm.NodeAllocatableConfig, capacity corev1.ResourceList) (cm.ContainerManager, unsafe.Pointer) {
	runtime.KeepAlive(managerConstructor)
	manager := reflect.New(reflect2.TypeByPackageName("k8s.io/kubernetes/pkg/kubelet/cm", "containerManagerImpl").Type1())
	manager.Elem().FieldByName("NodeConfig").Set(reflect.ValueOf(cm.NodeConfig{NodeAllocatableConfig: settings}))
	*(*corev1.ResourceList)(manager.Elem().FieldByName("capacity").Addr().UnsafePointer()) = capacity
	return manager.Interface().(cm.ContainerManager), manager.UnsafePointer()
}

// reservations repeats the few lines with which the kubelet prepares them for its parser.
func (s *start) reservations(reservedCPUs cpuset.CPUSet) (settings cm.NodeAllocatableConfig) {
	kube, system := maps.Clone(s.kc.KubeReserved), map[string]string{}
	maps.Copy(system, s.kc.SystemReserved)
	if reservedCPUs.Size() > 0 {
		delete(kube, "cpu")
		system["cpu"] = strconv.Itoa(reservedCPUs.Size())
	}
	var err error
	settings.KubeReserved, err = parseResourceList(kube)
	s.refuse("kubeReserved", err)
	settings.SystemReserved, err = parseResourceList(system)
	s.refuse("systemReserved", err)
	if !s.flags.ExperimentalNodeAllocatableIgnoreEvictionThreshold {
		settings.HardEvictionThresholds = must(eviction.ParseThresholdConfig(nil, s.kc.EvictionHard, nil, nil, nil))
	}
	return settings
}

func (s *start) startManagers() {
	kc, info := s.kc, machineInfo(s.Capacity)
	reservedCPUs := must(cpuset.Parse(kc.ReservedSystemCPUs)) // Validation has parsed it.
	if slices.ContainsFunc(reservedCPUs.List(), func(cpu int) bool { return cpu >= info["num_cores"].(int) }) {
		s.refuse("machine reservedSystemCPUs", errors.New("restated: the machine lacks a reserved CPU"))
	}
	settings := s.reservations(reservedCPUs)
	if len(s.answer.Refusals) > 0 {
		return
	}
	for key, reserved := range map[string]corev1.ResourceList{"kube": settings.KubeReserved, "system": settings.SystemReserved} {
		enforced := slices.ContainsFunc(kc.EnforceNodeAllocatable, func(name string) bool { return strings.HasPrefix(name, key+"-reserved") })
		if enforced && cgroupLimits(reserved, false) == nil {
			s.refuse(key+"Reserved", errors.New("there are no limits for the cgroup of "+key+"-reserved"))
		}
	}

	capacity := must(invoke(cadvisor.CapacityFromMachineInfo, info)).(corev1.ResourceList)
	if storage, has := s.Capacity[corev1.ResourceEphemeralStorage]; has && kc.LocalStorageCapacityIsolation {
		capacity[corev1.ResourceEphemeralStorage] = storage
	}
	manager, pointer := newContainerManager(settings, capacity)
	s.refuse("machine kubeReserved systemReserved evictionHard reservedSystemCPUs", validateNodeAllocatable(pointer))
	if len(s.answer.Refusals) > 0 {
		return
	}

	topology, err := invoke(topologymanager.NewManager, info["topology"], kc.TopologyManagerPolicy, kc.TopologyManagerScope, kc.TopologyManagerPolicyOptions)
	if s.refuse("topologyManagerPolicy topologyManagerScope topologyManagerPolicyOptions", err); err != nil {
		return
	}
	reserved := manager.GetNodeAllocatableReservation()
	s.refuse("cpuManagerPolicy cpuManagerPolicyOptions",
		errOf(invoke(cpumanager.NewManager, kc.CPUManagerPolicy, kc.CPUManagerPolicyOptions, time.Second, info, reservedCPUs, reserved, "", topology)))
	err = errOf(invoke(memorymanager.NewManager, kc.MemoryManagerPolicy, info, reserved, kc.ReservedMemory, "", topology))
	about := "memoryManagerPolicy reservedMemory"
	if err != nil && strings.Contains(err.Error(), "is not equal to") {
		about += " machine"
	}
	s.refuse(about, err)
	s.setNodeStatus(info, capacity, manager)
}

// setNodeStatus runs the kubelet's own status setter. Its parameters differ
// between releases, so each function among them is recognised by its results.
func (s *start) setNodeStatus(info object, capacity corev1.ResourceList, manager cm.ContainerManager) {
	constructor := reflect.TypeOf(nodestatus.MachineInfo)
	args := []any{"node", int(s.kc.MaxPods), int(s.kc.PodsPerCore)}
	for i := len(args); i < constructor.NumIn()-1; i++ {
		f := constructor.In(i)
		results := make([]reflect.Value, f.NumOut())
		for j := range results {
			results[j] = reflect.Zero(f.Out(j))
		}
		switch {
		case f.NumOut() == 2:
			results[0] = converted(info, f.Out(0))
		case f.NumOut() != 1 || f.Out(0) != reflect.TypeOf(capacity):
		case f.NumIn() > 0:
			results[0] = reflect.ValueOf(capacity)
		default:
			results[0] = reflect.ValueOf(manager.GetNodeAllocatableReservation())
		}
		args = append(args, reflect.MakeFunc(f, func([]reflect.Value) []reflect.Value { return results }).Interface())
	}
	var node corev1.Node
	check(must(invoke(nodestatus.MachineInfo, append(args, s.kc.LocalStorageCapacityIsolation)...)).(nodestatus.Setter)(context.Background(), &node))
	s.answer.Capacity, s.answer.Allocatable = node.Status.Capacity, node.Status.Allocatable
}
