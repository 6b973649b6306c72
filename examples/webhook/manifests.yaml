# Before you apply this:
#  - build an image of this program, and name it in the Deployment;
#  - put a certificate for nodefit-webhook.nodefit.svc in the Secret nodefit-webhook-tls;
#  - put its CA in the webhook's caBundle.
apiVersion: v1
kind: Namespace
metadata:
  name: nodefit
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: nodefit-webhook, namespace: nodefit}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodefit-webhook
rules:
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodefit-webhook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodefit-webhook}
subjects:
- {kind: ServiceAccount, name: nodefit-webhook, namespace: nodefit}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: nodefit-webhook, namespace: nodefit}
spec:
  replicas: 2
  selector:
    matchLabels: {app: nodefit-webhook}
  template:
    metadata:
      labels: {app: nodefit-webhook}
    spec:
      serviceAccountName: nodefit-webhook
      terminationGracePeriodSeconds: 40
      containers:
      - name: webhook
        image: example.com/nodefit-webhook:latest
        ports:
        - {name: https, containerPort: 8443}
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          periodSeconds: 2
        resources:
          requests: {cpu: 50m, memory: 64Mi}
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: tls, mountPath: /etc/webhook/tls, readOnly: true}
      volumes:
      - name: tls
        secret: {secretName: nodefit-webhook-tls}
---
apiVersion: v1
kind: Service
metadata: {name: nodefit-webhook, namespace: nodefit}
spec:
  selector: {app: nodefit-webhook}
  ports:
  - {port: 443, targetPort: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: nodefit-webhook
webhooks:
- name: declared-features.nodefit.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    service: {name: nodefit-webhook, namespace: nodefit, path: /validate}
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    operations: [UPDATE]
    resources: [pods, pods/resize, pods/dynamic]
  # An outage of the webhook must not block its own pods, or a change of labels or finalizers.
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [nodefit]}
  matchConditions:
  - name: spec-changed
    expression: object.spec != oldObject.spec
  # Only a bound pod has a node to ask. This also keeps an outage from blocking the removal of scheduling gates.
  - name: pod-is-bound
    expression: has(oldObject.spec.nodeName) && oldObject.spec.nodeName != ""
