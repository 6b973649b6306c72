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
CPUManagerPolicy:
  - {file: "cpuManagerPolicy: static\nkubeReserved: {cpu: '0.0004'}", want: error cpuManagerPolicy}
  - {file: "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}", want: error cpuManagerPolicyOptions}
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
CrashLoopThreshold:
  - {file: "crashLoopThreshold: 11", want: error crashLoopThreshold}
CredentialProviders:
  - {flags: --image-credential-provider-config=/a, want: error --image-credential-provider-config}
DefaultPodSysctls:
  - {file: "featureGates: {DefaultPodSysctls: true}\ndefaultPodSysctls: {vm.swappiness: '1'}", want: "error defaultPodSysctls[vm.swappiness]"}
DeprecatedFlags:
  - {flags: --max-pods=5, want: warning --max-pods}
DropIns:
  - {dropIn: "maxPods: 5\n---\nmaxPods: 6", want: warning}
DuplicateFields:
  - {file: "maxPods: 5\nmaxPods: 6", want: warning maxPods}
EnforcedKeys:
  - {file: "enforceNodeAllocatable: [pods, none]", want: error enforceNodeAllocatable}
EnforcedReservations:
  - {file: "enforceNodeAllocatable: [kube-reserved]\nkubeReserved: {cpu: '1'}", want: error kubeReservedCgroup}
  - {file: "enforceNodeAllocatable: [system-reserved-compressible]\nsystemReservedCgroup: /system", want: error systemReserved}
EvictionGracePeriods:
  - {file: "evictionSoftGracePeriod: {pid.available: '90'}", want: "error evictionSoftGracePeriod[pid.available]"}
EvictionMinimumReclaim:
  - {file: "evictionMinimumReclaim: {pid.available: 0%}", want: "error evictionMinimumReclaim[pid.available]"}
EvictionThresholds:
  - {file: "evictionHard: {memory.available: 101%, memory.free: 1Gi}", want: "error evictionHard[memory.available], error evictionHard[memory.free]"}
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
ImageMaximumAge:
  - {file: "imageMaximumGCAge: 2m", want: error imageMaximumGCAge}
ImageMinimumAge:
  - {file: "imageMinimumGCAge: -1s", want: error imageMinimumGCAge}
ImagePullVerification:
  - {file: "imagePullCredentialsVerificationPolicy: AlwaysVerify", release: "1.33", want: error imagePullCredentialsVerificationPolicy}
KeyAlgorithms:
  - {file: "serverCertificateKeyAlgorithm: ML-DSA-44", release: "1.38", want: error tlsMinVersion}
LinuxOnly:
  - {host: Windows, file: "singleProcessOOMKill: true\ncontainerRuntimeEndpoint: npipe:////./pipe/a", want: error singleProcessOOMKill}
Listeners:
  - {file: "readOnlyPort: 10250", want: error readOnlyPort}
  - {file: "address: localhost\nhealthzPort: 65536", want: "error address, error healthzPort"}
Logging:
  - {file: "logging: {format: json, vmodule: [{filePattern: a}]}", want: error logging.vmodule}
  - {flags: --log-flush-frequency=0s, want: error logging.flushFrequency}
LostFields:
  - {file: "logging: {options: {text: {splitStream: true}}}", want: warning logging.options.text.splitStream}
MachineSize:
  - {host: small, file: "systemReserved: {memory: 925Mi}", want: "error systemReserved[memory]"}
  - {host: small, file: "reservedSystemCPUs: 1-2", want: error reservedSystemCPUs}
  - host: small
    file: "memoryManagerPolicy: Static\nevictionHard: {memory.available: 50%}\nreservedMemory: [{limits: {memory: 500Mi}}]"
    want: error reservedMemory
MemoryManager:
  - {file: "memoryManagerPolicy: Static", want: error reservedMemory}
MemoryReservationPolicy:
  - {file: "memoryReservationPolicy: Hard", want: error memoryReservationPolicy}
MemoryThrottling:
  - {file: "memoryThrottlingFactor: 1.5", release: "1.36", want: error memoryThrottlingFactor}
  - {file: "memoryThrottlingFactor: 0.5\nfeatureGates: {MemoryQoS: false}", want: error memoryThrottlingFactor}
Modes:
  - {file: "authorization: {mode: RBAC}\nhairpinMode: bridge", want: "error authorization.mode, error hairpinMode"}
NodeIP:
  - {flags: "--node-ip=192.0.2.1,192.0.2.2", want: error --node-ip}
NodeLabels:
  - flags: --node-labels=node-role.kubernetes.io/worker=,node.kubernetes.io/pool=a,team=a/b
    want: error --node-labels[node-role.kubernetes.io/worker], error --node-labels[team]
ParallelImagePulls:
  - {file: "maxParallelImagePulls: 2\nserializeImagePulls: true", want: error maxParallelImagePulls}
PodLogsDir:
  - {file: "podLogsDir: /logs/", want: error podLogsDir}
QOSReserved:
  - {file: "qosReserved: {memory: '50'}", want: "error qosReserved[memory]"}
Ranges:
  - {file: "oomScoreAdj: -1001\nregistryBurst: -1", want: "error oomScoreAdj, error registryBurst"}
  - {flags: --sync-frequency=0s, want: error syncFrequency}
Release:
  - {release: "1.31", want: warning}
Reservations:
  - {file: "kubeReserved: {pids: '1'}\nsystemReserved: {memory: 512MB}", want: "error kubeReserved[pids], error systemReserved[memory]"}
ReservedCPUs:
  - {file: "reservedSystemCPUs: 0; 1", want: error reservedSystemCPUs}
ReservedMemory:
  - {file: "reservedMemory: [{limits: {cpu: '1'}}]", want: "error reservedMemory[0].limits[cpu]"}
RunOnce:
  - {file: "runOnce: true", want: error runOnce}
RuntimeEndpoints:
  - {file: "containerRuntimeEndpoint: tcp://localhost:1", want: error containerRuntimeEndpoint}
  - {host: Windows, want: error containerRuntimeEndpoint}
  - {host: Windows, file: 'containerRuntimeEndpoint: \\.\pipe\containerd', want: error containerRuntimeEndpoint}
RuntimeTimeout:
  - {file: "runtimeRequestTimeout: -1s", want: error runtimeRequestTimeout}
ServingCertificate:
  - {file: "tlsCertFile: /tls.crt", release: "1.35", want: error tlsPrivateKeyFile}
  - {file: "serverTLSBootstrap: true\nfeatureGates: {RotateKubeletServerCertificate: false}", release: "1.32", want: error serverTLSBootstrap}
StaticPodPolling:
  - {file: "staticPodPath: /manifests\nfileCheckFrequency: -1s", want: error fileCheckFrequency}
Swap:
  - {file: "memorySwap: {swapBehavior: UnlimitedSwap}", want: error memorySwap.swapBehavior}
SystemCgroups:
  - {file: "systemCgroups: /\ncgroupRoot: /", want: error systemCgroups}
SystemLogQuery:
  - {file: "enableSystemLogQuery: true\nenableSystemLogHandler: false", want: error enableSystemLogQuery}
TLSCurves:
  - {file: "tlsCurvePreferences: [514]", want: "error tlsCurvePreferences[0]"}
TLSNames:
  - {file: "tlsMinVersion: '1.2'", want: error tlsMinVersion}
Taints:
  - {file: "registerWithTaints: [{key: a b}]", want: "error registerWithTaints[0].key"}
TopologyManager:
  - {file: "topologyManagerScope: node", want: error topologyManagerScope}
TopologyManagerOptions:
  - file: "topologyManagerPolicy: restricted\ntopologyManagerPolicyOptions: {max-allowable-numa-nodes: '7'}"
    want: error topologyManagerPolicyOptions[max-allowable-numa-nodes]
Tracing:
  - {file: "tracing: {samplingRatePerMillion: 1000001}", want: error tracing.samplingRatePerMillion}
  - {file: "tracing: {}\nfeatureGates: {KubeletTracing: false}", release: "1.33", want: error tracing}
UnknownFields:
  - {file: "userNamespaces: {}", release: "1.32", want: warning userNamespaces}
UnknownFlags:
  - {flags: --pod-infra-container-image pause --windows-service, want: "error --pod-infra-container-image, error --windows-service"}
UnsafeSysctls:
  - {file: "allowedUnsafeSysctls: [vm.*]", want: "error allowedUnsafeSysctls[0]"}
UserNamespaceIDs:
  - {file: "userNamespaces: {idsPerPod: 196608}", want: error userNamespaces.idsPerPod}
  - {file: "userNamespaces: {idsPerPod: 67108864}", want: error userNamespaces.idsPerPod}
  - {file: "userNamespaces: {idsPerPod: 131072}", release: "1.34", want: error userNamespaces.idsPerPod}
  - {file: "maxPods: 65535", want: error maxPods}
WholeInput:
  - {flags: --config-dir=/etc/kubelet.d, want: warning --config-dir}
