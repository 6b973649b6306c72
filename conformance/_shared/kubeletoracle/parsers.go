package main

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	_ "unsafe" // for linkname

	"k8s.io/apimachinery/pkg/types"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/featuregate"
	nodeutil "k8s.io/component-helpers/node/util"
	criutil "k8s.io/cri-client/pkg/util"
	"k8s.io/kubernetes/cmd/kubelet/app"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	"k8s.io/kubernetes/pkg/kubelet/container"
	"k8s.io/kubernetes/pkg/kubelet/eviction"
	"k8s.io/kubernetes/pkg/kubelet/sysctl"
	"k8s.io/kubernetes/pkg/kubelet/userns"
	netutils "k8s.io/utils/net"
)

//go:linkname parseMaxSize k8s.io/kubernetes/pkg/kubelet/logs.parseMaxSize
func parseMaxSize(string) (int64, error)

// unusedHost is for clients that are built and send nothing.
const unusedHost = "127.0.0.1:1"

var unusedClient = sync.OnceValue(func() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(&rest.Config{Host: unusedHost}) })

// runParsers calls the functions that the kubelet hands its settings to after validating them.
func (s *start) runParsers() {
	kc := s.kc
	s.refuse("evictionHard evictionSoft evictionSoftGracePeriod evictionMinimumReclaim",
		errOf(eviction.ParseThresholdConfig(kc.EnforceNodeAllocatable, kc.EvictionHard, kc.EvictionSoft, kc.EvictionSoftGracePeriod, kc.EvictionMinimumReclaim)))
	s.refuse("qosReserved", errOf(cm.ParseQOSReserved(kc.QOSReserved)))
	s.refuse("allowedUnsafeSysctls", errOf(sysctl.NewAllowlist(kc.AllowedUnsafeSysctls)))
	s.refuse("containerLogMaxSize", errOf(parseMaxSize(kc.ContainerLogMaxSize)))
	s.refuse("authorization", errOf(app.BuildAuthz(unusedClient().AuthorizationV1(), kc.Authorization)))
	s.refuse("minimum-container-ttl-duration", errOf(container.NewContainerGC(nil, container.GCPolicy{MinAge: s.flags.MinimumGCAge.Duration}, nil)))
	s.refuse("hostname-override", errOf(nodeutil.GetHostname(s.flags.HostnameOverride)))
	s.refuse("node-ip", errOf(invoke(nodeutil.ParseNodeIPArgument, s.flags.NodeIP, s.flags.CloudProvider)))
	if kc.KubeAPIBurst == 0 {
		s.refuse("kubeAPIBurst", errOf(kubernetes.NewForConfig(&rest.Config{Host: unusedHost, QPS: float32(kc.KubeAPIQPS)})))
	}
	for about, endpoint := range map[string]string{"containerRuntimeEndpoint": kc.ContainerRuntimeEndpoint, "imageServiceEndpoint": kc.ImageServiceEndpoint} {
		if _, _, err := criutil.GetAddressAndDialer(endpoint); endpoint != "" {
			s.refuse(about, err)
		}
	}
	idsPerPod, _ := asObject(asObject(kc)["UserNamespaces"])["IDsPerPod"].(float64)
	host := usernsHost{int(kc.MaxPods), max(uint32(idsPerPod), 1<<16)}
	s.refuse("userNamespaces maxPods", errOf(invoke(userns.MakeUserNsManager, host, host.idsPerPod)))
	s.serveTLS()
	s.restatedChecks()
}

// usernsHost is a kubelet with no pods, on a host that gives it no ID range of its own.
type usernsHost struct {
	maxPods   int
	idsPerPod uint32
}

func (usernsHost) HandlerSupportsUserNamespaces(string) (bool, error) { return true, nil }
func (usernsHost) GetPodDir(types.UID) string                         { return "" }
func (usernsHost) ListPodsFromDisk() ([]types.UID, error)             { return nil, os.ErrNotExist }
func (h usernsHost) GetMaxPods() int                                  { return h.maxPods }
func (h usernsHost) GetUserNamespacesIDsPerPod() uint32               { return h.idsPerPod }

// closedListener ends a server at its first Accept, and has no socket.
type closedListener struct{}

func (closedListener) Accept() (net.Conn, error) { return nil, net.ErrClosed }
func (closedListener) Close() error              { return nil }
func (closedListener) Addr() net.Addr            { return &net.TCPAddr{} }

// serveTLS sets Go's HTTP server up as the kubelet does.
func (s *start) serveTLS() {
	suites, err := cliflag.TLSCipherSuites(s.kc.TLSCipherSuites)
	s.refuse("tlsCipherSuites", err)
	minVersion, err := cliflag.TLSVersion(s.kc.TLSMinVersion)
	s.refuse("tlsMinVersion", err)
	s.refuse("tlsCurvePreferences", parseCurves(s.kc))
	if err != nil || !s.kc.EnableServer {
		return
	}
	server := http.Server{TLSConfig: &tls.Config{MinVersion: minVersion, CipherSuites: suites, Certificates: []tls.Certificate{{}}}}
	if err := server.ServeTLS(closedListener{}, "", ""); !errors.Is(err, net.ErrClosed) {
		s.refuse("tlsCipherSuites", err)
	}
}

// restatedChecks stand in the middle of functions that need a running host, so
// they cannot be called. They are restated here, and so prove less.
func (s *start) restatedChecks() {
	kc, flags := s.kc, s.flags
	off := func(gate featuregate.Feature) bool {
		_, exists := defaultGates.GetAll()[gate]
		return exists && !utilfeature.DefaultFeatureGate.Enabled(gate)
	}
	strategy, swap := string(kc.ConfigMapAndSecretChangeDetectionStrategy), kc.MemorySwap.SwapBehavior
	runtimeOptions := reflect.ValueOf(flags.ContainerRuntimeOptions)
	hasProviders := runtimeOptions.FieldByNameFunc(func(name string) bool { return strings.HasPrefix(name, "ImageCredentialProviderConfig") }).String() != ""
	for about, exits := range map[string]bool{
		"syncFrequency": kc.SyncFrequency.Duration <= 0,
		"configMapAndSecretChangeDetectionStrategy": strategy != "Get" && strategy != "Cache" && strategy != "Watch",
		"topologyManagerPolicyOptions":              kc.TopologyManagerPolicyOptions != nil && off("TopologyManagerPolicyOptions"),
		"cpuManagerPolicyOptions":                   kc.CPUManagerPolicyOptions != nil && off("CPUManagerPolicyOptions"),
		"memorySwap":                                s.CgroupV1 && swap != "" && swap != "NoSwap",
		"address":                                   (kc.EnableServer || kc.ReadOnlyPort > 0) && netutils.ParseIPSloppy(kc.Address) == nil,
		"readOnlyPort":                              kc.EnableServer && kc.ReadOnlyPort == kc.Port,
		"logging.flushFrequency":                    kc.Logging.FlushFrequency.Duration.Duration <= 0,
		"systemCgroups":                             kc.SystemCgroups == "/",
		"runtimeRequestTimeout":                     kc.RuntimeRequestTimeout.Duration <= 0,
		"fileCheckFrequency":                        kc.StaticPodPath != "" && kc.FileCheckFrequency.Duration <= 0,
		"containerLogMaxFiles":                      kc.ContainerLogMaxFiles <= 1,
		"tlsCertFile tlsPrivateKeyFile":             serverLoadsKeyPair && kc.EnableServer && (kc.TLSCertFile == "") != (kc.TLSPrivateKeyFile == ""),
		"cloud-provider":                            flags.CloudProvider != "" && flags.CloudProvider != "external",
		"exit-on-lock-contention":                   flags.ExitOnLockContention && flags.LockFilePath == "",
		"root-dir":                                  flags.RootDirectory == "",
		"image-credential-provider-config image-credential-provider-bin-dir": hasProviders != (flags.ImageCredentialProviderBinDir != ""),
	} {
		if exits {
			s.refuse(about, errors.New("restated: "+about))
		}
	}
}
