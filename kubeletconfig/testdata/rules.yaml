# For each rule, settings that break it, with all the findings that they must give.
# A fixture is judged for 1.37 on Linux, unless it says otherwise.
APIBurst:
  - {flags: --kube-api-burst=0, want: error kubeAPIBurst}
BareSwitches:
  - {flags: --enable-load-reader, release: "1.34", want: error --enable-load-reader}
  - {flags: --enable-load-reader --v=2, release: "1.36", want: warning --enable-load-reader}
CPUManagerOptions:
  - file: "cpuManagerPolicy: static\nreservedSystemCPUs: '0'\ncpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}"
    release: "1.32"
    want: error cpuManagerPolicyOptions[strict-cpu-reservation]
  - file: "cpuManagerPolicy: static\nreservedSystemCPUs: '0'\ncpuManagerPolicyOptions: {distribute-cpus-across-numa: 'true', prefer-align-cpus-by-uncorecache: 'true'}"
    want: error cpuManagerPolicyOptions[distribute-cpus-across-numa]
  - file: "cpuManagerPolicy: static\nreservedSystemCPUs: '0'\ncpuManagerPolicyOptions: {full-cpus: 'true', full-pcpus-only: always}"
    want: error cpuManagerPolicyOptions[full-cpus], error cpuManagerPolicyOptions[full-pcpus-only]
  - file: "cpuManagerPolicy: static\nreservedSystemCPUs: '0'\ncpuManagerPolicyOptions: {distribute-cpus-across-numa: 'true'}\nfeatureGates: {CPUManagerPolicyBetaOptions: false}"
    want: error cpuManagerPolicyOptions[distribute-cpus-across-numa]
  - file: "cpuManagerPolicy: static\nreservedSystemCPUs: '0'\ncpuManagerPolicyOptions: {align-by-socket: 'true'}\ntopologyManagerPolicy: single-numa-node\nfeatureGates: {CPUManagerPolicyAlphaOptions: true}"
    want: error cpuManagerPolicyOptions[align-by-socket]
CPUManagerPolicy:
  - {file: "cpuManagerPolicy: static\nkubeReserved: {cpu: '0.0004'}", want: error cpuManagerPolicy}
  - {file: "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}", want: error cpuManagerPolicyOptions}
  - {file: "cpuManagerPolicy: Static", want: error cpuManagerPolicy}
  - {file: "cpuManagerPolicyOptions: {}\nfeatureGates: {CPUManagerPolicyOptions: false}", release: "1.32", want: error cpuManagerPolicyOptions}
CPUQuotaPeriod:
  - {file: "cpuCFSQuotaPeriod: 50ms", release: "1.34", want: error cpuCFSQuotaPeriod}
  - {file: "cpuCFSQuotaPeriod: 2s", want: error cpuCFSQuotaPeriod}
CgroupDriver:
  - {file: "cgroupDriver: sytemd", want: warning cgroupDriver}
CgroupVersion:
  - {host: cgroup v1, release: "1.35", want: error failCgroupV1}
  - {host: cgroup v1, release: "1.34", file: "singleProcessOOMKill: false", want: error singleProcessOOMKill}
CloudProvider:
  - {flags: --cloud-provider=aws, want: error --cloud-provider}
CommandLine:
  - {flags: --seccomp-default false, want: error}
  - {flags: --node-ip, want: error}
ContainerGC:
  - {flags: --minimum-container-ttl-duration=-1s, want: error --minimum-container-ttl-duration}
ContainerLogs:
  - file: "containerLogMaxFiles: 1\ncontainerLogMaxSize: 10MB\ncontainerLogMaxWorkers: 0\ncontainerLogMonitorInterval: 1s"
    want: error containerLogMaxFiles, error containerLogMaxSize, error containerLogMaxWorkers, error containerLogMonitorInterval
CrashLoopBackOff:
  - {file: "crashLoopBackOff: {maxContainerRestartPeriod: 6m}", want: error crashLoopBackOff.maxContainerRestartPeriod}
  - file: "featureGates: {KubeletCrashLoopBackOffMax: false}"
    flags: --feature-gates=KubeletCrashLoopBackOffMax=true
    want: error crashLoopBackOff.maxContainerRestartPeriod
  - {file: "crashLoopBackOff: {maxContainerRestartPeriod: 1m}", release: "1.34", want: error crashLoopBackOff.maxContainerRestartPeriod}
CrashLoopThreshold:
  - {file: "crashLoopThreshold: 11", want: error crashLoopThreshold}
CredentialProviders:
  - {flags: --image-credential-provider-config=/a, want: error --image-credential-provider-config}
DefaultPodSysctls:
  - {file: "featureGates: {DefaultPodSysctls: true}\ndefaultPodSysctls: {vm.swappiness: '1'}", want: "error defaultPodSysctls[vm.swappiness]"}
  - {file: "defaultPodSysctls: {net.core.somaxconn: '1'}", want: error defaultPodSysctls}
  - file: "featureGates: {DefaultPodSysctls: true}\ndefaultPodSysctls: {net.core.somaxconn: '1', net/core/somaxconn: '2', net.Core: '1'}"
    want: error defaultPodSysctls[net.Core], error defaultPodSysctls[net/core/somaxconn]
DeprecatedFlags:
  - {flags: --max-pods=5, want: warning --max-pods}
DropIns:
  - {dropIn: "maxPods: 5\n---\nmaxPods: 6", want: warning}
DuplicateFields:
  - {file: "maxPods: 5\nmaxPods: 6", want: warning maxPods}
EnforcedKeys:
  - {file: "enforceNodeAllocatable: [pods, none]", want: error enforceNodeAllocatable}
  - {file: "enforceNodeAllocatable: [pods, pods]", want: "error enforceNodeAllocatable[1]"}
EnforcedReservations:
  - {file: "enforceNodeAllocatable: [kube-reserved]\nkubeReserved: {cpu: '1'}", want: error kubeReservedCgroup}
  - {file: "enforceNodeAllocatable: [system-reserved-compressible]\nsystemReservedCgroup: /system", want: error systemReserved}
  - {file: "enforceNodeAllocatable: [kube-reserved, kube-reserved-compressible]\nkubeReserved: {cpu: '1'}\nkubeReservedCgroup: /kube", want: error enforceNodeAllocatable}
  - {file: "reservedSystemCPUs: '0'\nkubeReservedCgroup: /kube", want: error kubeReservedCgroup}
EvictionGracePeriods:
  - {file: "evictionSoftGracePeriod: {pid.available: '90'}", want: "error evictionSoftGracePeriod[pid.available]"}
EvictionMinimumReclaim:
  - {file: "evictionMinimumReclaim: {pid.available: 0%}", want: "error evictionMinimumReclaim[pid.available]"}
EvictionThresholds:
  - {file: "evictionHard: {memory.available: 101%, memory.free: 1Gi}", want: "error evictionHard[memory.available], error evictionHard[memory.free]"}
  - {file: "evictionHard: {memory.available: '0'}", want: "error evictionHard[memory.available]"}
ExitingFlags:
  - {flags: --version -h, want: "error --help, error --version"}
FeatureGates:
  - {file: "featureGates: {NodeDeclaredFeatures: true}", release: "1.34", want: "error featureGates[NodeDeclaredFeatures]"}
  - {file: "featureGates: {NodeDeclaredFeatures: false}", flags: --feature-gates=NodeDeclaredFeatures=true, want: "error featureGates[NodeDeclaredFeatures]"}
FieldTypes:
  - {file: "maxPods: many", want: error maxPods}
FlagValues:
  - {flags: --v=high --register-with-taints=gpu, want: "error --register-with-taints, error --v"}
  - {flags: --address= --address=::1, want: error --address}
  - {flags: --reserved-memory= --reserved-memory=0:memory=1Gi, want: error --reserved-memory}
GracefulShutdown:
  - {file: "shutdownGracePeriod: 10s\nshutdownGracePeriodCriticalPods: 11s", want: error shutdownGracePeriodCriticalPods}
  - {file: "shutdownGracePeriod: 10s\nshutdownGracePeriodByPodPriority: [{}]", want: error shutdownGracePeriodByPodPriority}
  - {file: "shutdownGracePeriod: 500ms", want: error shutdownGracePeriod}
  - {file: "shutdownGracePeriod: 10s\nfeatureGates: {GracefulNodeShutdown: false}", release: "1.33", want: error shutdownGracePeriod}
  - {file: "shutdownGracePeriodByPodPriority: [{}]\nfeatureGates: {GracefulNodeShutdownBasedOnPodPriority: false}", want: error shutdownGracePeriodByPodPriority}
HTTP2CipherSuites:
  - {file: "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]", want: error tlsCipherSuites}
HiddenMetrics:
  - {file: "showHiddenMetricsForVersion: '1.35'", want: error showHiddenMetricsForVersion}
HostFlags:
  - {flags: --root-dir= --exit-on-lock-contention, want: "error --exit-on-lock-contention, error --root-dir"}
ImageAllowlist:
  - file: "imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages\npreloadedImagesVerificationAllowlist: ['a.io/b:1']"
    want: error preloadedImagesVerificationAllowlist[0]
ImageGCThresholds:
  - {file: "imageGCLowThresholdPercent: 85", want: error imageGCLowThresholdPercent}
  - {file: "imageGCHighThresholdPercent: 101\nimageGCLowThresholdPercent: -1", want: "error imageGCHighThresholdPercent, error imageGCLowThresholdPercent"}
ImageMaximumAge:
  - {file: "imageMaximumGCAge: 2m", want: error imageMaximumGCAge}
  - {file: "imageMaximumGCAge: -1h", want: error imageMaximumGCAge}
  - {file: "imageMaximumGCAge: 1h\nfeatureGates: {ImageMaximumGCAge: false}", release: "1.34", want: error imageMaximumGCAge}
ImageMinimumAge:
  - {file: "imageMinimumGCAge: -1s", want: error imageMinimumGCAge}
ImagePullVerification:
  - {file: "imagePullCredentialsVerificationPolicy: AlwaysVerify", release: "1.33", want: error imagePullCredentialsVerificationPolicy}
  - {file: "imagePullCredentialsVerificationPolicy: Always", want: error imagePullCredentialsVerificationPolicy}
  - {file: "preloadedImagesVerificationAllowlist: [a.io/b]", want: error preloadedImagesVerificationAllowlist}
  - file: "imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages\npreloadedImagesVerificationAllowlist: [a.io/b]"
    release: "1.34"
    want: error imagePullCredentialsVerificationPolicy, error preloadedImagesVerificationAllowlist
  - file: "featureGates: {KubeletEnsureSecretPulledImages: false}"
    flags: --feature-gates=KubeletEnsureSecretPulledImages=true
    want: error imagePullCredentialsVerificationPolicy
KeyAlgorithms:
  - {file: "serverCertificateKeyAlgorithm: ML-DSA-44", release: "1.38", want: error tlsMinVersion}
  - file: "clientCertificateKeyAlgorithm: RSA-1024\nserverCertificateKeyAlgorithm: Ed25519"
    release: "1.38"
    want: error clientCertificateKeyAlgorithm, error serverCertificateKeyAlgorithm
LinuxOnly:
  - {host: Windows, file: "singleProcessOOMKill: true\ncontainerRuntimeEndpoint: npipe:////./pipe/a", want: error singleProcessOOMKill}
Listeners:
  - {file: "readOnlyPort: 10250", want: error readOnlyPort}
  - {file: "address: localhost\nhealthzPort: 65536", want: "error address, error healthzPort"}
  - {file: "readOnlyPort: 65536", want: error readOnlyPort}
Logging:
  - {file: "logging: {format: json, vmodule: [{filePattern: a}]}", want: error logging.vmodule}
  - {flags: --log-flush-frequency=0s, want: error logging.flushFrequency}
  - {file: "logging: {format: yaml, verbosity: 2147483648}", want: "error logging.format, error logging.verbosity"}
  - {file: "logging: {format: json}\nfeatureGates: {LoggingBetaOptions: false}", want: error logging.format}
  - {file: "logging: {vmodule: [{filePattern: a=b, verbosity: 2147483648}]}", want: "error logging.vmodule[0].filePattern, error logging.vmodule[0].verbosity"}
  - {flags: --log-json-split-stream --log-json-info-buffer-size=1Ki, want: "error logging.options.json.infoBufferSize, error logging.options.json.splitStream"}
LostFields:
  - {file: "logging: {options: {text: {splitStream: true}}}", want: warning logging.options.text.splitStream}
MachineSize:
  - {host: small, file: "systemReserved: {memory: 925Mi}", want: "error systemReserved[memory]"}
  - {host: small, file: "reservedSystemCPUs: 1-2", want: error reservedSystemCPUs}
  - host: small
    file: "memoryManagerPolicy: Static\nevictionHard: {memory.available: 50%}\nreservedMemory: [{limits: {memory: 500Mi}}]"
    want: error reservedMemory
  - {host: negative storage, want: error}
MemoryManager:
  - {file: "memoryManagerPolicy: Static", want: error reservedMemory}
  - {file: "memoryManagerPolicy: static", want: error memoryManagerPolicy}
  - {file: "memoryManagerPolicy: Static\nreservedMemory: [{numaNode: -1, limits: {memory: 100Mi}}]", want: "error reservedMemory[0].numaNode"}
  - file: "memoryManagerPolicy: Static\nevictionHard: {memory.available: 1.5Gi}\nreservedMemory: [{limits: {memory: 1.5Gi}}]"
    want: error reservedMemory[0].limits[memory]
MemoryReservationPolicy:
  - {file: "memoryReservationPolicy: Hard", want: error memoryReservationPolicy}
  - {file: "memoryReservationPolicy: TieredReservation", release: "1.36", want: error memoryReservationPolicy}
  - {file: "memoryReservationPolicy: Soft", release: "1.38", want: error memoryReservationPolicy}
MemoryThrottling:
  - {file: "memoryThrottlingFactor: 1.5", release: "1.36", want: error memoryThrottlingFactor}
  - {file: "memoryThrottlingFactor: 0.5\nfeatureGates: {MemoryQoS: false}", want: error memoryThrottlingFactor}
Modes:
  - {file: "authorization: {mode: RBAC}\nhairpinMode: bridge", want: "error authorization.mode, error hairpinMode"}
  - {file: "configMapAndSecretChangeDetectionStrategy: Poll", want: error configMapAndSecretChangeDetectionStrategy}
NodeIP:
  - {flags: "--node-ip=192.0.2.1,192.0.2.2", want: error --node-ip}
  - {flags: --node-ip=worker-1, want: warning --node-ip}
NodeLabels:
  - flags: --node-labels=node-role.kubernetes.io/worker=,node.kubernetes.io/pool=a,team=a/b
    want: error --node-labels[node-role.kubernetes.io/worker], error --node-labels[team]
  - {flags: --node-labels=a/b/c=d, want: "error --node-labels[a/b/c]"}
ParallelImagePulls:
  - {file: "maxParallelImagePulls: 2\nserializeImagePulls: true", want: error maxParallelImagePulls}
  - {file: "maxParallelImagePulls: 0", want: error maxParallelImagePulls}
PodLogsDir:
  - {file: "podLogsDir: /logs/", want: error podLogsDir}
QOSReserved:
  - {file: "qosReserved: {memory: '50'}", want: "error qosReserved[memory]"}
  - {file: "qosReserved: {cpu: 50%}", want: "error qosReserved[cpu]"}
Ranges:
  - {file: "oomScoreAdj: -1001\nregistryBurst: -1", want: "error oomScoreAdj, error registryBurst"}
  - {flags: --sync-frequency=0s, want: error syncFrequency}
  - file: "maxOpenFiles: -1\nnodeLeaseDurationSeconds: -1\nnodeStatusMaxImages: -2\niptablesDropBit: 32\niptablesMasqueradeBit: 32"
    want: error iptablesDropBit, error iptablesMasqueradeBit, error maxOpenFiles, error nodeLeaseDurationSeconds, error nodeStatusMaxImages
Release:
  - {release: "1.31", want: warning}
Reservations:
  - {file: "kubeReserved: {pids: '1'}\nsystemReserved: {memory: 512MB}", want: "error kubeReserved[pids], error systemReserved[memory]"}
  - {file: "kubeReserved: {memory: -1Gi, cpu: '1'}\nreservedSystemCPUs: '0'", want: "error kubeReserved[memory], warning kubeReserved[cpu]"}
  - {file: "kubeReserved: {hugepages-big: 2Mi, hugepages-2Mi: 3Mi}", release: "1.38", want: "error kubeReserved[hugepages-2Mi], error kubeReserved[hugepages-big]"}
ReservedCPUs:
  - {file: "reservedSystemCPUs: 0; 1", want: error reservedSystemCPUs}
ReservedMemory:
  - {file: "reservedMemory: [{limits: {cpu: '1'}}]", want: "error reservedMemory[0].limits[cpu]"}
  - {file: "reservedMemory: [{limits: {memory: '0'}}, {limits: {memory: 1Gi}}]", want: "error reservedMemory[0].limits[memory], error reservedMemory[1].limits[memory]"}
RunOnce:
  - {file: "runOnce: true", want: error runOnce}
RuntimeEndpoints:
  - {file: "containerRuntimeEndpoint: tcp://localhost:1", want: error containerRuntimeEndpoint}
  - {host: Windows, want: error containerRuntimeEndpoint}
  - {host: Windows, file: 'containerRuntimeEndpoint: \\.\pipe\containerd', want: error containerRuntimeEndpoint}
  - {flags: --container-runtime-endpoint=, want: error containerRuntimeEndpoint}
RuntimeTimeout:
  - {file: "runtimeRequestTimeout: -1s", want: error runtimeRequestTimeout}
ServingCertificate:
  - {file: "tlsCertFile: /tls.crt", release: "1.35", want: error tlsPrivateKeyFile}
  - {file: "serverTLSBootstrap: true\nfeatureGates: {RotateKubeletServerCertificate: false}", release: "1.32", want: error serverTLSBootstrap}
  - {file: "tlsPrivateKeyFile: /tls.key", release: "1.35", want: error tlsCertFile}
StaticPodPolling:
  - {file: "staticPodPath: /manifests\nfileCheckFrequency: -1s", want: error fileCheckFrequency}
Swap:
  - {file: "memorySwap: {swapBehavior: UnlimitedSwap}", want: error memorySwap.swapBehavior}
  - {file: "memorySwap: {swapBehavior: LimitedSwap}\nfeatureGates: {NodeSwap: false}", release: "1.33", want: error memorySwap.swapBehavior}
  - {file: "memorySwap: {swapBehavior: WorkloadControlledSwap}", release: "1.38", want: error memorySwap.swapBehavior}
SystemCgroups:
  - {file: "systemCgroups: /\ncgroupRoot: /", want: error systemCgroups}
SystemLogQuery:
  - {file: "enableSystemLogQuery: true\nenableSystemLogHandler: false", want: error enableSystemLogQuery}
  - {file: "enableSystemLogQuery: true", release: "1.35", want: error enableSystemLogQuery}
TLSCurves:
  - {file: "tlsCurvePreferences: [514]", want: "error tlsCurvePreferences[0]"}
  - {file: "tlsCurvePreferences: [23, 23]", want: "error tlsCurvePreferences[1]"}
TLSNames:
  - {file: "tlsMinVersion: '1.2'", want: error tlsMinVersion}
Taints:
  - {file: "registerWithTaints: [{key: a b}]", want: "error registerWithTaints[0].key"}
  - {file: "registerWithTaints: [{key: a, value: b c, timeAdded: '2026-01-01T00:00:00Z'}]", want: "error registerWithTaints[0].timeAdded, error registerWithTaints[0].value"}
TopologyManager:
  - {file: "topologyManagerScope: node", want: error topologyManagerScope}
  - {file: "topologyManagerPolicy: strict", want: error topologyManagerPolicy}
  - {file: "topologyManagerPolicyOptions: {}\nfeatureGates: {TopologyManagerPolicyOptions: false}", release: "1.35", want: error topologyManagerPolicyOptions}
TopologyManagerOptions:
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {max-allowable-numa-nodes: '7'}"
    want: error topologyManagerPolicyOptions[max-allowable-numa-nodes]
  - {file: "topologyManagerPolicyOptions: {prefer-closest-numa-nodes: 'true'}", want: warning topologyManagerPolicyOptions}
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {numa-allocation-strategy: none}"
    want: error topologyManagerPolicyOptions[numa-allocation-strategy]
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {numa-allocation-strategy: none}"
    release: "1.38"
    want: error topologyManagerPolicyOptions[numa-allocation-strategy]
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {numa-allocation-strategy: packed, numa-score-weights: cpu=101}\nfeatureGates: {TopologyManagerPolicyAlphaOptions: true}"
    release: "1.38"
    want: error topologyManagerPolicyOptions[numa-allocation-strategy], error topologyManagerPolicyOptions[numa-score-weights]
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {max-allowable-numa-nodes: '9'}\nfeatureGates: {TopologyManagerPolicyBetaOptions: false}"
    release: "1.34"
    want: error topologyManagerPolicyOptions[max-allowable-numa-nodes]
Tracing:
  - {file: "tracing: {samplingRatePerMillion: 1000001}", want: error tracing.samplingRatePerMillion}
  - {file: "tracing: {}\nfeatureGates: {KubeletTracing: false}", release: "1.33", want: error tracing}
UnknownFields:
  - {file: "userNamespaces: {}", release: "1.32", want: warning userNamespaces}
UnknownFlags:
  - {flags: --pod-infra-container-image pause --windows-service, want: "error --pod-infra-container-image, error --windows-service"}
  - {flags: --max-pod=5, want: error --max-pod}
UnsafeSysctls:
  - {file: "allowedUnsafeSysctls: [vm.*]", want: "error allowedUnsafeSysctls[0]"}
UserNamespaceIDs:
  - {file: "userNamespaces: {idsPerPod: 196608}", want: error userNamespaces.idsPerPod}
  - {file: "userNamespaces: {idsPerPod: 67108864}", want: error userNamespaces.idsPerPod}
  - {file: "userNamespaces: {idsPerPod: 131072}", release: "1.34", want: error userNamespaces.idsPerPod}
  - {file: "maxPods: 65535", want: error maxPods}
  - {file: "userNamespaces: {idsPerPod: 65537}", want: error userNamespaces.idsPerPod}
WholeInput:
  - {flags: --config-dir=/etc/kubelet.d, want: warning --config-dir}
