package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	_ "unsafe" // for linkname

	"github.com/opencontainers/cgroups"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/featuregate"
	criutil "k8s.io/cri-client/pkg/util"
	"k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/cmd/kubelet/app"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
	configscheme "k8s.io/kubernetes/pkg/kubelet/apis/config/scheme"
	configconversion "k8s.io/kubernetes/pkg/kubelet/apis/config/v1beta1"
	"k8s.io/kubernetes/pkg/kubelet/apis/config/validation"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubelet/cm/cpumanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/memorymanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/topologymanager"
	"k8s.io/kubernetes/pkg/kubelet/eviction"
	evictionapi "k8s.io/kubernetes/pkg/kubelet/eviction/api"
	"k8s.io/kubernetes/pkg/kubelet/kubeletconfig/util/codec"
	"k8s.io/kubernetes/pkg/kubelet/sysctl"
	"k8s.io/utils/cpuset"
	netutils "k8s.io/utils/net"
)

// The kubelet does not export these steps of its start.

//go:linkname loadConfigFile k8s.io/kubernetes/cmd/kubelet/app.loadConfigFile
func loadConfigFile(ctx context.Context, name string) (*config.KubeletConfiguration, error)

//go:linkname parseResourceList k8s.io/kubernetes/cmd/kubelet/app.parseResourceList
func parseResourceList(map[string]string) (corev1.ResourceList, error)

//go:linkname parseMaxSize k8s.io/kubernetes/pkg/kubelet/logs.parseMaxSize
func parseMaxSize(string) (int64, error)

// hostIsCgroupV2 is where the oracle remembers what it read from the host.
// Setting it lets one machine stand for both kinds.
//
//go:linkname hostIsCgroupV2 github.com/opencontainers/cgroups.isUnified
var hostIsCgroupV2 bool

func useCgroupV2(v2 bool) {
	cgroups.IsCgroup2UnifiedMode()
	hostIsCgroupV2 = v2
}

const configHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

var configCodecs = sync.OnceValue(func() *serializer.CodecFactory {
	_, codecs, err := configscheme.NewSchemeAndCodecs(serializer.EnableStrict)
	if err != nil {
		panic(err)
	}
	return codecs
})

func decodeConfig(data []byte) (*config.KubeletConfiguration, error) {
	return codec.DecodeKubeletConfiguration(context.Background(), configCodecs(), data)
}

func versioned(t testing.TB, internal *config.KubeletConfiguration) *v1beta1.KubeletConfiguration {
	t.Helper()
	external := &v1beta1.KubeletConfiguration{}
	require.NoError(t, configconversion.Convert_config_KubeletConfiguration_To_v1beta1_KubeletConfiguration(internal, external, nil))
	return external
}

// errDependsOnMachine marks a verdict that the file alone does not decide.
var errDependsOnMachine = errors.New("depends on the machine")

// startKubelet takes files through the real kubelet's start, as far as they decide it.
func startKubelet(t *testing.T, dir string, main []byte, dropIns [][]byte) (kc *config.KubeletConfiguration, gate featuregate.FeatureGate, err error) {
	t.Helper()
	resetGates()
	defer func() {
		if cause := recover(); cause != nil {
			require.Contains(t, fmt.Sprint(cause), "while setting defaults", "only bad gates make the kubelet panic")
			err = fmt.Errorf("%v", cause)
		}
	}()
	file, dropInDir := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "conf.d")
	require.NoError(t, os.WriteFile(file, main, 0o600))
	if kc, err = loadConfigFile(t.Context(), file); err != nil {
		return nil, nil, err
	}
	if len(dropIns) > 0 {
		require.NoError(t, errors.Join(os.RemoveAll(dropInDir), os.Mkdir(dropInDir, 0o700)))
		for i, dropIn := range dropIns {
			require.NoError(t, os.WriteFile(filepath.Join(dropInDir, fmt.Sprint(i, ".conf")), dropIn, 0o600))
		}
		if _, err := invoke(mergeKubeletConfigurations, kc, dropInDir); err != nil {
			return nil, nil, err
		}
	}
	if gate, err = useGates(kc.FeatureGates); err != nil {
		return nil, nil, err
	}
	if err := validation.ValidateKubeletConfiguration(kc, gate); err != nil {
		return nil, nil, err
	}
	if err := errors.Join(runParsers(kc), inlineChecks(kc, gate)); err != nil {
		return nil, nil, err
	}
	return kc, gate, startManagers(kc)
}

func errOf[T any](_ T, err error) error { return err }

// unusedClient satisfies the authorizer's need for one. It sends nothing.
var unusedClient = sync.OnceValue(func() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(&rest.Config{Host: "127.0.0.1:1"}) })

func runParsers(kc *config.KubeletConfiguration) error {
	errs := []error{
		errOf(eviction.ParseThresholdConfig(kc.EnforceNodeAllocatable, kc.EvictionHard, kc.EvictionSoft, kc.EvictionSoftGracePeriod, kc.EvictionMinimumReclaim)),
		errOf(cm.ParseQOSReserved(kc.QOSReserved)),
		errOf(cliflag.TLSCipherSuites(kc.TLSCipherSuites)),
		errOf(cliflag.TLSVersion(kc.TLSMinVersion)),
		parseCurves(kc),
		errOf(sysctl.NewAllowlist(kc.AllowedUnsafeSysctls)),
		errOf(parseMaxSize(kc.ContainerLogMaxSize)),
		errOf(app.BuildAuthz(unusedClient().AuthorizationV1(), kc.Authorization)),
	}
	for _, endpoint := range []string{kc.ContainerRuntimeEndpoint, kc.ImageServiceEndpoint} {
		if _, _, err := criutil.GetAddressAndDialer(endpoint); endpoint != "" {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// inlineChecks stand in the middle of functions that need a running host, so
// they cannot be called. They are restated here, and so prove less.
func inlineChecks(kc *config.KubeletConfiguration, gate featuregate.FeatureGate) error {
	strategy, swap := string(kc.ConfigMapAndSecretChangeDetectionStrategy), kc.MemorySwap.SwapBehavior
	if kc.SyncFrequency.Duration <= 0 ||
		strategy != "Get" && strategy != "Cache" && strategy != "Watch" ||
		kc.TopologyManagerPolicyOptions != nil && !gate.Enabled("TopologyManagerPolicyOptions") ||
		!hostIsCgroupV2 && swap != "" && swap != "NoSwap" ||
		(kc.EnableServer || kc.ReadOnlyPort > 0) && netutils.ParseIPSloppy(kc.Address) == nil {
		return errors.New("an inline check of the kubelet's start")
	}
	return nil
}

// machine has two NUMA nodes, and room for every reservation that is generated.
var machine = sync.OnceValue(func() object {
	var nodes []any
	for node := range 2 {
		var cores []any
		for core := node * 16; core < (node+1)*16; core++ {
			cores = append(cores, object{"core_id": core, "socket_id": node, "thread_ids": []int{core}})
		}
		nodes = append(nodes, object{"node_id": node, "memory": 1 << 40, "cores": cores, "distances": []int{10, 20}})
	}
	return object{"num_cores": 32, "num_sockets": 2, "topology": nodes}
})

func startManagers(kc *config.KubeletConfiguration) error {
	kube, system := maps.Clone(kc.KubeReserved), maps.Clone(kc.SystemReserved)
	reservedCPUs, _ := cpuset.Parse(kc.ReservedSystemCPUs) // validation has parsed it
	if reservedCPUs.Size() > 0 {
		delete(kube, "cpu")
		system = map[string]string{}
		maps.Copy(system, kc.SystemReserved)
		system["cpu"] = strconv.Itoa(reservedCPUs.Size())
	}
	reservation := corev1.ResourceList{}
	reserve := func(name corev1.ResourceName, amount resource.Quantity) {
		if total := reservation[name]; !amount.IsZero() {
			total.Add(amount)
			reservation[name] = total
		}
	}
	for _, written := range []map[string]string{kube, system} {
		amounts, err := parseResourceList(written)
		if err != nil {
			return err
		}
		for name, amount := range amounts {
			reserve(name, amount)
		}
	}
	thresholds, _ := eviction.ParseThresholdConfig(nil, kc.EvictionHard, nil, nil, nil) // runParsers has too
	for _, threshold := range thresholds {
		if threshold.Signal == evictionapi.SignalMemoryAvailable {
			reserve(corev1.ResourceMemory, *evictionapi.GetThresholdQuantity(threshold.Value, resource.NewQuantity(2<<40, resource.BinarySI)))
		}
	}

	topology, err := invoke(topologymanager.NewManager, machine()["topology"], kc.TopologyManagerPolicy, kc.TopologyManagerScope, kc.TopologyManagerPolicyOptions)
	if err != nil {
		return err
	}
	if _, err := invoke(cpumanager.NewManager, kc.CPUManagerPolicy, kc.CPUManagerPolicyOptions, time.Second, machine(), reservedCPUs, reservation, "", topology); err != nil {
		return err
	}
	_, err = invoke(memorymanager.NewManager, kc.MemoryManagerPolicy, machine(), reservation, kc.ReservedMemory, "", topology)
	if err != nil && strings.Contains(err.Error(), "is not equal to") && strings.HasSuffix(kc.EvictionHard["memory.available"], "%") {
		return errDependsOnMachine
	}
	return err
}
