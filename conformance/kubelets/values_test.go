package kubelets

import (
	"math"
	"strings"
)

type values = []any

func lists(items ...any) (lists values) {
	for _, item := range items {
		if list, ok := item.(values); ok {
			lists = append(lists, list)
		} else {
			lists = append(lists, values{item})
		}
	}
	return lists
}

// entries returns a map of one entry for each key with each value.
func entries(keys []string, amounts ...any) (maps values) {
	for _, key := range keys {
		for _, amount := range amounts {
			maps = append(maps, object{key: amount})
		}
	}
	return maps
}

func keys(list string) []string { return strings.Fields(list) }

// valuesByKind are tried for every field of a kind: each bound of any rule,
// its neighbours, and the wrong types that people write.
var valuesByKind = map[string]values{
	"bool":   {true, false, nil, "true", 1},
	"string": {"", "text", nil, 5, true, values{"a"}},
	"int32": {
		-1001, -1000, -2, -1, 0, 1, 2, 31, 32, 79, 80, 85, 86, 100, 101, 1000, 1001, 65535, 65536,
		1000000, 1000001, math.MaxInt32, math.MaxInt32 + 1, nil, "1", 1.5,
	},
	"uint32": {-1, 0, 4, math.MaxInt32, math.MaxInt32 + 1, math.MaxUint32, math.MaxUint32 + 1, "1"},
	"int64":  {-2, -1, 0, 1, 65535, 65536, 65537, 131072, math.MaxUint32 - 65535, math.MaxUint32 + 1, nil, "1"},
	"float":  {-0.1, 0, 0.5, 0.9, 1, 1.01, nil, "0.9"},
	"duration": {
		"-1s", "0s", "0", "999us", "1ms", "100ms", "999ms", "1s", "1001ms", "2999ms", "3s", "30s", "2m", "121s",
		"300s", "300000999us", "300001ms", "24h", "10", "1d", "", 10, nil,
	},
	"durationOrNanos": {"-1s", "0s", "5s", 0, 5000000000, -1, 1.5, "soon", nil},
	"quantity":        {"0", 0, "1Ki", 1024, "lots", nil, true},
	"list":            {values{}, nil, "a", object{}, values{nil}, values{true}},
	"map":             {object{}, nil, "a", values{}, object{"key": nil}, object{"key": 1}},
	"object":          {object{}, nil, "a", values{}, object{"noSuchField": 1}},
}

var (
	signals    = keys("memory.available allocatableMemory.available nodefs.available nodefs.inodesFree imagefs.available imagefs.inodesFree containerfs.available containerfs.inodesFree pid.available memory.availble")
	thresholds = append(entries(signals, "500Mi"), entries([]string{signals[0], signals[2]}, "7.3%", "1.5Gi", "0", "-1", "0%", "0.0%", "5%", "100%", "100.000001%", "101%", "-1%", "5%%", "x%", "500MB", "")...)
	reserved   = append(
		entries(keys("cpu"), "0", "0.0004", "0.0005", "500m", "1.0004", "2", "8", "-1", "two"),
		append(entries(keys("memory"), "0", "924Mi", "1Gi", "512MB"), entries(keys("pid pids ephemeral-storage hugepages-2Mi hugepages-big hugepages-0"), "4Mi", "3Mi")...)...)
	sysctls = keys("net.core.somaxconn net/core/somaxconn net/ipv4/conf/eno2.100/rp_filter net.* net* net * kernel.shm* kernel.msg* kernel.sem kernel.shmm* " +
		"kernel.shm_rmid_forced kernel.* kernel.domainname user.max_user_namespaces user.* fs.mqueue.* fs.mqueue fs.file-max vm.swappiness Net.core net..core net.a_* net._* net.*.a net.a- net." + strings.Repeat("a", 249) + " net." + strings.Repeat("a", 250))
	keyAlgorithms = values{"ECDSA-P256", "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "RSA-1024"}
	endpoints     = values{"unix:///run/crio/crio.sock", "/run/crio/crio.sock", "tcp://localhost:3735", "npipe:////./pipe/runtime", "http://runtime", "%zz"}
	cpuOptions    = keys("full-pcpus-only distribute-cpus-across-numa align-by-socket distribute-cpus-across-cores strict-cpu-reservation prefer-align-cpus-by-uncorecache fastest")
)

func anyOf(list []string) (all values) {
	for _, item := range list {
		all = append(all, item)
	}
	return all
}

func numaMemory(node int, limits object) object { return object{"numaNode": node, "limits": limits} }

// valuesByField are tried besides those of the field's kind. The first of each
// is one that the field is commonly given.
var valuesByField = map[string]values{
	"address":                  {"::", "010.0.0.1", "localhost"},
	"allowedUnsafeSysctls":     lists(anyOf(sysctls)...),
	"authorization.mode":       {"AlwaysAllow", "Webhook", "webhook", "RBAC"},
	"cgroupDriver":             {"systemd", "cgroupfs", "sytemd"},
	"cgroupRoot":               {"/"},
	"containerLogMaxSize":      {"50Mi", "1.5Mi", "1.5M", "100m", "-1", "10MB"},
	"cpuManagerPolicy":         {"static", "none", "Static"},
	"defaultPodSysctls":        append(entries(sysctls, "1"), object{"net.core.somaxconn": "1", "net/core/somaxconn": "2"}),
	"evictionHard":             thresholds,
	"evictionSoft":             thresholds,
	"evictionMinimumReclaim":   thresholds,
	"hairpinMode":              {"none", "hairpin-veth", "promiscuous-bridge"},
	"imageServiceEndpoint":     endpoints,
	"kubeReserved":             reserved,
	"kubeReservedCgroup":       {"/kube"},
	"logging.format":           {"json", "text"},
	"memoryManagerPolicy":      {"Static", "None", "static", "BestEffort"},
	"podLogsDir":               {"/logs", "logs", "../logs/", "/logs/", "/a/../logs", "//logs", "/prötokoll", "prötokoll"},
	"qosReserved":              entries(keys("memory cpu"), "50%", "0%", "100%", "101%", "-1%", "50", "5.5%", "5%%"),
	"reservedSystemCPUs":       {"0-1", "0,3", "0-7", "1,1-2,0-1", "8", "+1", "3-1", "0, 1", "a", "1-", "-1", "0-1-2", ","},
	"staticPodURLHeader":       {object{"Accept": values{"a"}}, object{"Accept": "a"}},
	"systemCgroups":            {"/system.slice", "/"},
	"readOnlyPort":             {10255, 10250},
	"maxPods":                  {250, 8, 65534, 65535, 32766, 32767},
	"podsPerCore":              {10, 1},
	"staticPodPath":            {"/etc/kubernetes/manifests"},
	"tlsCertFile":              {"/tls.crt"},
	"tlsPrivateKeyFile":        {"/tls.key"},
	"userNamespaces.idsPerPod": {131072, 65536, 196608, 1 << 25, 1 << 26, 1 << 30, 1 << 31},
	"systemReserved":           reserved,
	"systemReservedCgroup":     {"/system"},
	"tlsCurvePreferences":      lists(23, 24, 25, 29, 30, 512, 513, 514, 4587, 4588, 4589, 25497, 0, 65536+23, values{23, 23}),
	"tlsMinVersion":            {"VersionTLS13", "VersionTLS10", "VersionTLS11", "VersionTLS12", "1.2"},
	"topologyManagerPolicy":    {"single-numa-node", "none", "best-effort", "restricted"},
	"topologyManagerScope":     {"pod", "container"},
	"tracing.endpoint":         {"localhost:4317", "dns://localhost:4317", "unix:///run/otel", "unix-abstract://otel", "http://localhost:4317", "a b:%"},

	"clientCertificateKeyAlgorithm":             keyAlgorithms,
	"configMapAndSecretChangeDetectionStrategy": {"Get", "Cache", "Watch"},
	"containerRuntimeEndpoint":                  endpoints,
	"evictionSoftGracePeriod":                   append(entries(signals, "1m"), entries(signals[:1], "0s", "-1s", "90")...),
	"imagePullCredentialsVerificationPolicy":    {"NeverVerifyAllowlistedImages", "NeverVerify", "NeverVerifyPreloadedImages", "AlwaysVerify"},
	"memoryReservationPolicy":                   {"TieredReservation", "None", "Soft", "Hard", "Firm"},
	"memorySwap.swapBehavior":                   {"LimitedSwap", "NoSwap", "WorkloadControlledSwap", "UnlimitedSwap"},
	"serverCertificateKeyAlgorithm":             keyAlgorithms,
	"showHiddenMetricsForVersion":               {"1.31", "1.32", "1.33", "1.34", "1.35", "1.36", "1.37", "1.38", 1.36},
	"shutdownGracePeriodByPodPriority":          lists(object{"priority": 0, "shutdownGracePeriodSeconds": 10}, object{"priority": "high"}),

	"cpuManagerPolicyOptions": append(entries(cpuOptions, "true", "false", "yes"),
		object{cpuOptions[0]: "true", cpuOptions[3]: "true"}, object{cpuOptions[1]: "true", cpuOptions[3]: "true"},
		object{cpuOptions[5]: "true", cpuOptions[3]: "true"}, object{cpuOptions[5]: "true", cpuOptions[1]: "true"},
		object{cpuOptions[0]: "true", cpuOptions[1]: "true"}, object{cpuOptions[0]: "true", cpuOptions[3]: "false"}),
	"enforceNodeAllocatable": lists("none", "pods", "system-reserved", "kube-reserved", "system-reserved-compressible", "kube-reserved-compressible", "kubelet",
		values{"pods", "none"}, values{"pods", "pods"}, values{"system-reserved", "system-reserved-compressible"}, values{"kube-reserved", "kube-reserved-compressible"}),
	"logging.vmodule": lists(object{"filePattern": "kubelet*", "verbosity": 4}, object{"verbosity": 4}, object{"filePattern": "a=b"},
		object{"filePattern": "a,b"}, object{"filePattern": "a", "verbosity": math.MaxInt32 + 1}),
	"preloadedImagesVerificationAllowlist": lists(anyOf(append(keys("example.com/app example.com/* example.com/team/* /* * a*/* example.com/app* nginx team/app "+
		"docker.io/nginx docker.io/library/nginx index.docker.io/library/nginx localhost/app localhost:5000/app localhost:5000 Host/app example.com/App "+
		"example.com/app:1 example.com/a__b example.com/a___b example.com/a--b example.com/a..b example.com//app a_b.c/app [::1]:5000/app -a.com/app "+
		"example.com/app@sha256:"+strings.Repeat("a", 64)+" example.com/"+strings.Repeat("a", 255)+" example.com/"+strings.Repeat("a", 256)), "", " example.com/*"))...),
	"registerWithTaints": lists(object{"key": "example.com/gpu", "value": "yes", "effect": "NoSchedule"}, object{"key": "a"}, object{"key": "a b"},
		object{"key": "a", "value": "b c"}, object{"key": "a", "effect": "Never"}, object{"key": "a", "effect": "NoExecute", "timeAdded": nil},
		object{"key": "a", "timeAdded": "2026-01-02T15:04:05Z"}, object{"key": "a", "timeAdded": "today"}),
	"reservedMemory": lists(numaMemory(0, object{"memory": "100Mi"}), numaMemory(0, object{"memory": "1Gi"}), numaMemory(0, object{"memory": "1124Mi"}),
		numaMemory(0, object{"memory": 104857600}), numaMemory(0, object{"memory": "0.09765625Gi"}), numaMemory(-1, object{"memory": "100Mi"}),
		numaMemory(0, object{"memory": "0"}), numaMemory(0, object{"cpu": "1"}), numaMemory(0, object{"memory": "lots"}), numaMemory(0, nil),
		numaMemory(0, object{"memory": "100Mi", "hugepages-2Mi": "4Mi"}),
		values{numaMemory(0, object{"memory": "50Mi"}), numaMemory(1, object{"memory": "50Mi"})},
		values{numaMemory(0, object{"memory": "50Mi"}), numaMemory(0, object{"memory": "50Mi"})}),
	"tlsCipherSuites": lists("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305",
		"TLS_RSA_WITH_RC4_128_SHA", "TLS_AES_128_GCM_SHA256", "ECDHE-RSA-AES128-GCM-SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"),
	"topologyManagerPolicyOptions": append(
		entries(keys("prefer-closest-numa-nodes max-allowable-numa-nodes numa-allocation-strategy nearest"), "true", "7", "8", "most-allocated", "least-allocated", "none"),
		entries(keys("numa-score-weights"), "cpu=1, memory=100,", "", "cpu", "cpu=101", "cpu=-1", "=1", "cpu=1,cpu=2", "hugepages-2Mi=0",
			"example.com/gpu=5", "gpu=5", "kubernetes.io/gpu=5", "requests.example.com/gpu=5", "example.com/a b=5")...),
}

// related lists fields and gates (those with a capital) that one rule reads together.
var related = [][]string{
	keys("systemCgroups cgroupRoot"),
	keys("address enableServer readOnlyPort port"),
	keys("tlsCipherSuites tlsMinVersion enableServer"),
	keys("tlsCertFile tlsPrivateKeyFile enableServer"),
	keys("staticPodPath fileCheckFrequency"),
	keys("kubeAPIQPS kubeAPIBurst"),
	keys("userNamespaces.idsPerPod maxPods UserNamespacesSupport"),
	keys("tracing.endpoint KubeletTracing"),
	keys("maxPods podsPerCore localStorageCapacityIsolation evictionHard"),
	keys("kubeReserved systemReserved evictionHard reservedSystemCPUs"),
	keys("enforceNodeAllocatable systemReservedCgroup kubeReservedCgroup kubeReserved systemReserved"),
	keys("cpuCFSQuotaPeriod CustomCPUCFSQuotaPeriod"),
	keys("imageGCHighThresholdPercent imageGCLowThresholdPercent"),
	keys("imageMinimumGCAge imageMaximumGCAge ImageMaximumGCAge"),
	keys("maxParallelImagePulls serializeImagePulls"),
	keys("nodeStatusUpdateFrequency nodeStatusReportFrequency"),
	keys("serverTLSBootstrap RotateKubeletServerCertificate"),
	keys("serverCertificateKeyAlgorithm tlsMinVersion"),
	keys("shutdownGracePeriod shutdownGracePeriodCriticalPods shutdownGracePeriodByPodPriority GracefulNodeShutdown GracefulNodeShutdownBasedOnPodPriority"),
	keys("memorySwap.swapBehavior NodeSwap WorkloadControlledSwap"),
	keys("crashLoopBackOff.maxContainerRestartPeriod KubeletCrashLoopBackOffMax"),
	keys("enforceNodeAllocatable cgroupsPerQOS systemReservedCgroup kubeReservedCgroup reservedSystemCPUs"),
	keys("imagePullCredentialsVerificationPolicy preloadedImagesVerificationAllowlist KubeletEnsureSecretPulledImages"),
	keys("memoryThrottlingFactor memoryReservationPolicy MemoryQoS NodeMemoryReservationPolicy"),
	keys("enableSystemLogQuery enableSystemLogHandler NodeLogQuery"),
	keys("logging.format logging.vmodule LoggingBetaOptions"),
	keys("logging.options.text.splitStream logging.options.json.infoBufferSize logging.options.json.splitStream logging.options.text.infoBufferSize LoggingAlphaOptions"),
	keys("defaultPodSysctls DefaultPodSysctls"),
	keys("evictionSoft evictionSoftGracePeriod"),
	keys("evictionHard mergeDefaultEvictionSettings"),
	keys("cpuManagerPolicy kubeReserved systemReserved reservedSystemCPUs InPlacePodVerticalScalingExclusiveCPUs NodeDeclaredFeatures"),
	keys("cpuManagerPolicy reservedSystemCPUs cpuManagerPolicyOptions topologyManagerPolicy CPUManagerPolicyOptions CPUManagerPolicyAlphaOptions CPUManagerPolicyBetaOptions"),
	keys("topologyManagerPolicy topologyManagerPolicyOptions TopologyManagerPolicyOptions TopologyManagerPolicyAlphaOptions TopologyManagerPolicyBetaOptions"),
	keys("memoryManagerPolicy reservedMemory kubeReserved systemReserved evictionHard"),
	keys("failCgroupV1 singleProcessOOMKill memorySwap.swapBehavior"),
}
