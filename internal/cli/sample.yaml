# A made-up cluster: two web nodes, and a tainted one for batch work.
apiVersion: v1
kind: Node
metadata:
  name: web-1
  labels: {kubernetes.io/hostname: web-1, kubernetes.io/os: linux, beta.kubernetes.io/os: linux, pool: web}
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110"}
  allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}
  nodeInfo: {kubeletVersion: v1.36.4, operatingSystem: linux}
  declaredFeatures: [ExtendWebSocketsToKubelet, InPlacePodLevelResourcesVerticalScaling, InPlacePodVerticalScalingInitContainers, RestartAllContainersOnContainerExits]
---
apiVersion: v1
kind: Node
metadata:
  name: web-2
  labels: {kubernetes.io/hostname: web-2, kubernetes.io/os: linux, beta.kubernetes.io/os: linux, pool: web}
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110"}
  allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}
  nodeInfo: {kubeletVersion: v1.36.4, operatingSystem: linux}
  declaredFeatures: [ExtendWebSocketsToKubelet, InPlacePodLevelResourcesVerticalScaling, InPlacePodVerticalScalingInitContainers, RestartAllContainersOnContainerExits]
---
apiVersion: v1
kind: Node
metadata:
  name: batch-1
  labels: {kubernetes.io/hostname: batch-1, kubernetes.io/os: linux, beta.kubernetes.io/os: linux, pool: batch}
spec:
  taints: [{key: batch, effect: NoSchedule}]
status:
  capacity: {cpu: "16", memory: 64Gi, pods: "110"}
  allocatable: {cpu: 15890m, memory: 62Gi, pods: "110"}
  nodeInfo: {kubeletVersion: v1.37.2, operatingSystem: linux}
  declaredFeatures: [ExtendWebSocketsToKubelet, InPlacePodLevelResourcesVerticalScaling, InPlacePodVerticalScalingInitContainers, RestartAllContainersOnContainerExits]
---
apiVersion: v1
kind: Pod
metadata:
  name: storefront-a
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: storefront, uid: "1", controller: true}]
spec:
  nodeName: web-1
  containers: [{name: app, image: example.com/storefront:1, resources: {requests: {cpu: 1500m}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: storefront-b
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: storefront, uid: "1", controller: true}]
spec:
  nodeName: web-2
  containers: [{name: app, image: example.com/storefront:1, resources: {requests: {cpu: 1500m}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: trainer, namespace: ml}
spec:
  nodeName: batch-1
  tolerations: [{key: batch, operator: Exists}]
  containers:
  - name: worker
    image: example.com/trainer:1
    resources: {requests: {cpu: "8"}}
    restartPolicy: Never
    restartPolicyRules:
    - action: RestartAllContainers
      exitCodes: {operator: In, values: [42]}
status: {phase: Running}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec:
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      nodeSelector: {beta.kubernetes.io/os: linux}
      containers:
      - name: app
        image: example.com/search:1
        resources:
          requests: {cpu: "3"}
