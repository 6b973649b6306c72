# A made-up cluster in the middle of an upgrade.
apiVersion: v1
kind: Node
metadata:
  name: batch-1
  labels: {pool: batch}
status:
  nodeInfo: {kubeletVersion: v1.37.2}
  declaredFeatures:
  - ExtendWebSocketsToKubelet
  - InPlacePodLevelResourcesVerticalScaling
  - InPlacePodVerticalScalingInitContainers
  - RestartAllContainersOnContainerExits
---
apiVersion: v1
kind: Node
metadata:
  name: web-1
  labels: {pool: web}
status:
  nodeInfo: {kubeletVersion: v1.35.4}
---
apiVersion: v1
kind: Pod
metadata: {name: trainer, namespace: ml}
spec:
  nodeName: batch-1
  containers:
  - name: worker
    image: example.com/trainer:1
    restartPolicy: Never
    restartPolicyRules:
    - action: RestartAllContainers
      exitCodes: {operator: In, values: [42]}
status: {phase: Running}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront, namespace: shop}
spec:
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      nodeSelector: {beta.kubernetes.io/os: linux}
      containers:
      - {name: app, image: example.com/storefront:1}
