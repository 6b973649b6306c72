package kubeletconfig

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Settings has the fields of a KubeletConfiguration in every known release,
// under their usual names. It will gain fields.
//
// From [Config.Effective], every field that has a default is set, and one that
// the release lacks is zero. Given to [FromStruct], a zero field means the
// default; a pointer is there where zero is a value of its own.
type Settings struct {
	// Serving and TLS.

	EnableServer                   *bool           `json:"enableServer,omitzero"`
	Address                        string          `json:"address,omitzero"`
	Port                           int32           `json:"port,omitzero"`
	ReadOnlyPort                   int32           `json:"readOnlyPort,omitzero"`
	HealthzBindAddress             string          `json:"healthzBindAddress,omitzero"`
	HealthzPort                    *int32          `json:"healthzPort,omitzero"`
	Authentication                 Authentication  `json:"authentication,omitzero"`
	Authorization                  Authorization   `json:"authorization,omitzero"`
	TLSCertFile                    string          `json:"tlsCertFile,omitzero"`
	TLSPrivateKeyFile              string          `json:"tlsPrivateKeyFile,omitzero"`
	TLSCipherSuites                []string        `json:"tlsCipherSuites,omitzero"`
	TLSCurvePreferences            []int32         `json:"tlsCurvePreferences,omitzero"`
	TLSMinVersion                  string          `json:"tlsMinVersion,omitzero"`
	RotateCertificates             bool            `json:"rotateCertificates,omitzero"`
	ServerTLSBootstrap             bool            `json:"serverTLSBootstrap,omitzero"`
	ClientCertificateKeyAlgorithm  *string         `json:"clientCertificateKeyAlgorithm,omitzero"`
	ServerCertificateKeyAlgorithm  *string         `json:"serverCertificateKeyAlgorithm,omitzero"`
	StreamingConnectionIdleTimeout metav1.Duration `json:"streamingConnectionIdleTimeout,omitzero"`

	// The API server, and the node's place in the cluster.

	FeatureGates                              map[string]bool `json:"featureGates,omitzero"`
	ContentType                               string          `json:"contentType,omitzero"`
	KubeAPIQPS                                *int32          `json:"kubeAPIQPS,omitzero"`
	KubeAPIBurst                              int32           `json:"kubeAPIBurst,omitzero"`
	EventRecordQPS                            *int32          `json:"eventRecordQPS,omitzero"`
	EventBurst                                int32           `json:"eventBurst,omitzero"`
	ConfigMapAndSecretChangeDetectionStrategy string          `json:"configMapAndSecretChangeDetectionStrategy,omitzero"`
	RegisterNode                              *bool           `json:"registerNode,omitzero"`
	RegisterWithTaints                        []corev1.Taint  `json:"registerWithTaints,omitzero"`
	ProviderID                                string          `json:"providerID,omitzero"`
	NodeLeaseDurationSeconds                  int32           `json:"nodeLeaseDurationSeconds,omitzero"`
	NodeStatusUpdateFrequency                 metav1.Duration `json:"nodeStatusUpdateFrequency,omitzero"`
	NodeStatusReportFrequency                 metav1.Duration `json:"nodeStatusReportFrequency,omitzero"`
	NodeStatusMaxImages                       *int32          `json:"nodeStatusMaxImages,omitzero"`

	// Pods.

	MaxPods                          int32                 `json:"maxPods,omitzero"`
	PodsPerCore                      int32                 `json:"podsPerCore,omitzero"`
	PodPidsLimit                     *int64                `json:"podPidsLimit,omitzero"`
	SyncFrequency                    metav1.Duration       `json:"syncFrequency,omitzero"`
	StaticPodPath                    string                `json:"staticPodPath,omitzero"`
	StaticPodURL                     string                `json:"staticPodURL,omitzero"`
	StaticPodURLHeader               map[string][]string   `json:"staticPodURLHeader,omitzero"`
	FileCheckFrequency               metav1.Duration       `json:"fileCheckFrequency,omitzero"`
	HTTPCheckFrequency               metav1.Duration       `json:"httpCheckFrequency,omitzero"`
	RunOnce                          bool                  `json:"runOnce,omitzero"`
	CrashLoopBackOff                 CrashLoopBackOff      `json:"crashLoopBackOff,omitzero"`
	SeccompDefault                   *bool                 `json:"seccompDefault,omitzero"`
	AllowedUnsafeSysctls             []string              `json:"allowedUnsafeSysctls,omitzero"`
	DefaultPodSysctls                map[string]string     `json:"defaultPodSysctls,omitzero"`
	UserNamespaces                   *UserNamespaces       `json:"userNamespaces,omitzero"`
	ShutdownGracePeriod              metav1.Duration       `json:"shutdownGracePeriod,omitzero"`
	ShutdownGracePeriodCriticalPods  metav1.Duration       `json:"shutdownGracePeriodCriticalPods,omitzero"`
	ShutdownGracePeriodByPodPriority []PriorityGracePeriod `json:"shutdownGracePeriodByPodPriority,omitzero"`

	// The container runtime and images.

	ContainerRuntimeEndpoint               string          `json:"containerRuntimeEndpoint,omitzero"`
	ImageServiceEndpoint                   string          `json:"imageServiceEndpoint,omitzero"`
	RuntimeRequestTimeout                  metav1.Duration `json:"runtimeRequestTimeout,omitzero"`
	RegistryPullQPS                        *int32          `json:"registryPullQPS,omitzero"`
	RegistryBurst                          int32           `json:"registryBurst,omitzero"`
	SerializeImagePulls                    *bool           `json:"serializeImagePulls,omitzero"`
	MaxParallelImagePulls                  *int32          `json:"maxParallelImagePulls,omitzero"`
	ImagePullCredentialsVerificationPolicy string          `json:"imagePullCredentialsVerificationPolicy,omitzero"`
	PreloadedImagesVerificationAllowlist   []string        `json:"preloadedImagesVerificationAllowlist,omitzero"`
	ImageMinimumGCAge                      metav1.Duration `json:"imageMinimumGCAge,omitzero"`
	ImageMaximumGCAge                      metav1.Duration `json:"imageMaximumGCAge,omitzero"`
	ImageGCHighThresholdPercent            *int32          `json:"imageGCHighThresholdPercent,omitzero"`
	ImageGCLowThresholdPercent             *int32          `json:"imageGCLowThresholdPercent,omitzero"`

	// Network and storage.

	ClusterDomain                 string          `json:"clusterDomain,omitzero"`
	ClusterDNS                    []string        `json:"clusterDNS,omitzero"`
	ResolverConfig                *string         `json:"resolvConf,omitzero"`
	PodCIDR                       string          `json:"podCIDR,omitzero"`
	HairpinMode                   string          `json:"hairpinMode,omitzero"`
	MakeIPTablesUtilChains        *bool           `json:"makeIPTablesUtilChains,omitzero"`
	IPTablesMasqueradeBit         *int32          `json:"iptablesMasqueradeBit,omitzero"`
	IPTablesDropBit               *int32          `json:"iptablesDropBit,omitzero"`
	EnableControllerAttachDetach  *bool           `json:"enableControllerAttachDetach,omitzero"`
	LocalStorageCapacityIsolation *bool           `json:"localStorageCapacityIsolation,omitzero"`
	VolumePluginDir               string          `json:"volumePluginDir,omitzero"`
	VolumeStatsAggPeriod          metav1.Duration `json:"volumeStatsAggPeriod,omitzero"`

	// The host and its cgroups.

	CgroupDriver          string           `json:"cgroupDriver,omitzero"`
	CgroupRoot            string           `json:"cgroupRoot,omitzero"`
	CgroupsPerQOS         *bool            `json:"cgroupsPerQOS,omitzero"`
	KubeletCgroups        string           `json:"kubeletCgroups,omitzero"`
	SystemCgroups         string           `json:"systemCgroups,omitzero"`
	FailCgroupV1          *bool            `json:"failCgroupV1,omitzero"`
	FailSwapOn            *bool            `json:"failSwapOn,omitzero"`
	ProtectKernelDefaults bool             `json:"protectKernelDefaults,omitzero"`
	MaxOpenFiles          int64            `json:"maxOpenFiles,omitzero"`
	OOMScoreAdj           *int32           `json:"oomScoreAdj,omitzero"`
	SingleProcessOOMKill  *bool            `json:"singleProcessOOMKill,omitzero"`
	CPUCFSQuota           *bool            `json:"cpuCFSQuota,omitzero"`
	CPUCFSQuotaPeriod     *metav1.Duration `json:"cpuCFSQuotaPeriod,omitzero"`

	// Reservations and eviction.

	KubeReserved                     map[string]string `json:"kubeReserved,omitzero"`
	SystemReserved                   map[string]string `json:"systemReserved,omitzero"`
	QOSReserved                      map[string]string `json:"qosReserved,omitzero"`
	ReservedSystemCPUs               string            `json:"reservedSystemCPUs,omitzero"`
	KubeReservedCgroup               string            `json:"kubeReservedCgroup,omitzero"`
	SystemReservedCgroup             string            `json:"systemReservedCgroup,omitzero"`
	EnforceNodeAllocatable           []string          `json:"enforceNodeAllocatable,omitzero"`
	EvictionHard                     map[string]string `json:"evictionHard,omitzero"`
	EvictionSoft                     map[string]string `json:"evictionSoft,omitzero"`
	EvictionSoftGracePeriod          map[string]string `json:"evictionSoftGracePeriod,omitzero"`
	EvictionMinimumReclaim           map[string]string `json:"evictionMinimumReclaim,omitzero"`
	EvictionMaxPodGracePeriod        int32             `json:"evictionMaxPodGracePeriod,omitzero"`
	EvictionPressureTransitionPeriod metav1.Duration   `json:"evictionPressureTransitionPeriod,omitzero"`
	MergeDefaultEvictionSettings     *bool             `json:"mergeDefaultEvictionSettings,omitzero"`
	KernelMemcgNotification          bool              `json:"kernelMemcgNotification,omitzero"`

	// CPU, memory and topology.

	CPUManagerPolicy             string              `json:"cpuManagerPolicy,omitzero"`
	CPUManagerPolicyOptions      map[string]string   `json:"cpuManagerPolicyOptions,omitzero"`
	CPUManagerReconcilePeriod    metav1.Duration     `json:"cpuManagerReconcilePeriod,omitzero"`
	MemoryManagerPolicy          string              `json:"memoryManagerPolicy,omitzero"`
	ReservedMemory               []MemoryReservation `json:"reservedMemory,omitzero"`
	MemoryReservationPolicy      string              `json:"memoryReservationPolicy,omitzero"`
	MemoryThrottlingFactor       *float64            `json:"memoryThrottlingFactor,omitzero"`
	MemorySwap                   MemorySwap          `json:"memorySwap,omitzero"`
	TopologyManagerPolicy        string              `json:"topologyManagerPolicy,omitzero"`
	TopologyManagerScope         string              `json:"topologyManagerScope,omitzero"`
	TopologyManagerPolicyOptions map[string]string   `json:"topologyManagerPolicyOptions,omitzero"`

	// Logs, traces and debugging.

	Logging                     Logging          `json:"logging,omitzero"`
	Tracing                     *Tracing         `json:"tracing,omitzero"`
	ShowHiddenMetricsForVersion string           `json:"showHiddenMetricsForVersion,omitzero"`
	PodLogsDir                  string           `json:"podLogsDir,omitzero"`
	ContainerLogMaxSize         string           `json:"containerLogMaxSize,omitzero"`
	ContainerLogMaxFiles        *int32           `json:"containerLogMaxFiles,omitzero"`
	ContainerLogMaxWorkers      *int32           `json:"containerLogMaxWorkers,omitzero"`
	ContainerLogMonitorInterval *metav1.Duration `json:"containerLogMonitorInterval,omitzero"`
	EnableDebuggingHandlers     *bool            `json:"enableDebuggingHandlers,omitzero"`
	EnableDebugFlagsHandler     *bool            `json:"enableDebugFlagsHandler,omitzero"`
	EnableProfilingHandler      *bool            `json:"enableProfilingHandler,omitzero"`
	EnableContentionProfiling   bool             `json:"enableContentionProfiling,omitzero"`
	EnableSystemLogHandler      *bool            `json:"enableSystemLogHandler,omitzero"`
	EnableSystemLogQuery        *bool            `json:"enableSystemLogQuery,omitzero"`
}

// Authentication is the field authentication.
type Authentication struct {
	Anonymous AnonymousAuthentication `json:"anonymous,omitzero"`
	Webhook   WebhookAuthentication   `json:"webhook,omitzero"`
	X509      X509Authentication      `json:"x509,omitzero"`
}

// AnonymousAuthentication is the field authentication.anonymous.
type AnonymousAuthentication struct {
	Enabled *bool `json:"enabled,omitzero"`
}

// WebhookAuthentication is the field authentication.webhook.
type WebhookAuthentication struct {
	Enabled  *bool           `json:"enabled,omitzero"`
	CacheTTL metav1.Duration `json:"cacheTTL,omitzero"`
}

// X509Authentication is the field authentication.x509.
type X509Authentication struct {
	ClientCAFile string `json:"clientCAFile,omitzero"`
}

// Authorization is the field authorization.
type Authorization struct {
	Mode    string               `json:"mode,omitzero"`
	Webhook WebhookAuthorization `json:"webhook,omitzero"`
}

// WebhookAuthorization is the field authorization.webhook.
type WebhookAuthorization struct {
	CacheAuthorizedTTL   metav1.Duration `json:"cacheAuthorizedTTL,omitzero"`
	CacheUnauthorizedTTL metav1.Duration `json:"cacheUnauthorizedTTL,omitzero"`
}

// CrashLoopBackOff is the field crashLoopBackOff.
type CrashLoopBackOff struct {
	MaxContainerRestartPeriod *metav1.Duration `json:"maxContainerRestartPeriod,omitzero"`
}

// UserNamespaces is the field userNamespaces.
type UserNamespaces struct {
	IDsPerPod *int64 `json:"idsPerPod,omitzero"`
}

// PriorityGracePeriod is an item of shutdownGracePeriodByPodPriority.
type PriorityGracePeriod struct {
	Priority                   int32 `json:"priority,omitzero"`
	ShutdownGracePeriodSeconds int64 `json:"shutdownGracePeriodSeconds,omitzero"`
}

// MemoryReservation is an item of reservedMemory.
type MemoryReservation struct {
	NumaNode int32               `json:"numaNode,omitzero"`
	Limits   corev1.ResourceList `json:"limits,omitzero"`
}

// MemorySwap is the field memorySwap.
type MemorySwap struct {
	SwapBehavior string `json:"swapBehavior,omitzero"`
}

// Logging is the field logging.
type Logging struct {
	Format         string            `json:"format,omitzero"`
	FlushFrequency metav1.Duration   `json:"flushFrequency,omitzero"`
	Verbosity      uint32            `json:"verbosity,omitzero"`
	VModule        []ModuleVerbosity `json:"vmodule,omitzero"`
	Options        LogOptions        `json:"options,omitzero"`
}

// ModuleVerbosity is an item of logging.vmodule.
type ModuleVerbosity struct {
	FilePattern string `json:"filePattern,omitzero"`
	Verbosity   uint32 `json:"verbosity,omitzero"`
}

// LogOptions is the field logging.options.
type LogOptions struct {
	Text LogStreams `json:"text,omitzero"`
	JSON LogStreams `json:"json,omitzero"`
}

// LogStreams is the options of one log format.
type LogStreams struct {
	SplitStream    bool              `json:"splitStream,omitzero"`
	InfoBufferSize resource.Quantity `json:"infoBufferSize,omitzero"`
}

// Tracing is the field tracing.
type Tracing struct {
	Endpoint               *string `json:"endpoint,omitzero"`
	SamplingRatePerMillion *int32  `json:"samplingRatePerMillion,omitzero"`
}
