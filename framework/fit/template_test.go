package fit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/framework/fit"
)

func limitRange(item string) *unstructured.Unstructured {
	return object("LimitRange", "limits", `spec: {limits: [{`+item+`}]}`)
}

func workloadOf(kind, name string, members ...string) *unstructured.Unstructured {
	obj := object(kind, name)
	obj.Object["spec"] = map[string]any{"template": podObject("", members...).Object}
	return obj
}

var admissionScenarios = []scenario{
	{name: "a limit stands in for a request", pod: template(`spec: {containers: [{name: app, resources: {limits: {cpu: "5"}}}]}`), want: "No NodeResourcesFit"},
	{name: "a LimitRange's default", objects: objects{limitRange(`type: Container, defaultRequest: {cpu: "5"}`)}, pod: template(), want: "No NodeResourcesFit"},
	{name: "another namespace's LimitRange", objects: objects{limitRange(`type: Container, defaultRequest: {cpu: "5"}`)}, pod: template(`metadata: {namespace: shop}`), want: "Yes"},
	{name: "a default limit below the request", objects: objects{limitRange(`type: Container, default: {cpu: "1"}`)}, pod: template(cpu("2")), want: "No ValidResources", says: "request of 2 is above the limit of 1"},
	{name: "a pod-level request of 0 over a container of 8", pod: template(cpu("8"), `spec: {resources: {requests: {cpu: "0"}}}`), want: "No ValidResources", says: "raise it to at least 8"},
	{name: "below a LimitRange's min", objects: objects{limitRange(`type: Container, min: {cpu: "2"}`)}, pod: template(cpu("1")), want: "No LimitRanger", says: "container app has a request of 1 and no limit"},
	{name: "above a LimitRange's max", objects: objects{limitRange(`type: Pod, max: {cpu: 500m}`)}, pod: template(guaranteed), want: "No LimitRanger", says: "at most 500m"},
	{name: "beyond a LimitRange's ratio", objects: objects{limitRange(`type: Container, default: {cpu: "3"}, maxLimitRequestRatio: {cpu: "2.5"}`)}, pod: template(cpu("1")), want: "No LimitRanger", says: "ratio"},
	{name: "a template's class that was not given", pod: template(boxed), want: "Unknown RuntimeClass"},
	{name: "a class's overhead", objects: objects{twoHandlers, object("RuntimeClass", "boxed", `handler: runsc, overhead: {podFixed: {cpu: "1"}}`)}, pod: template(boxed, cpu("4")), want: "No NodeResourcesFit", says: "needs 5 CPU"},
	{name: "a selector that contradicts the class", pod: template(boxed, `spec: {nodeSelector: {zone: a}}`), want: "No RuntimeClass", says: "RuntimeClass selects zone=b",
		objects: objects{twoHandlers, object("RuntimeClass", "boxed", `handler: runsc, scheduling: {nodeSelector: {zone: b}}`)}},
	{name: "an overhead without a class", pod: template(`spec: {overhead: {cpu: "1"}}`), want: "No RuntimeClass", says: "spec.overhead"},
	{name: "ports on the host's network", objects: objects{podOn("n", "edge-0", sidecarOn443)}, pod: template(`spec: {hostNetwork: true, containers: [{name: app, ports: [{containerPort: 443}]}]}`), want: "No NodePorts"},
	{name: "the default tolerations", objects: objects{node("n", `spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoExecute}]}`)}, pod: template(), want: "Yes"},
	{name: "matchLabelKeys", objects: objects{podOn("n", "db-0", `metadata: {labels: {app: db, shard: "1"}}`)}, want: "Yes",
		pod: template(`metadata: {labels: {app: db, shard: "2"}}`, podTerm("podAntiAffinity", "db", host, "matchLabelKeys: [shard]"))},
}

func TestPodFrom(t *testing.T) {
	cluster := clusterOf(t, limitRange(`type: Container, max: {memory: 1Gi}`), object("RuntimeClass", "boxed",
		`overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {pool: sandbox}, tolerations: [{operator: Exists}]}`))
	written := template(boxed, `spec: {hostNetwork: true, tolerations: [{key: gpu, operator: Exists}], volumes: [{name: a}, {name: b, secret: {secretName: s}}],
		containers: [{name: app, image: app, ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}}, resources: {limits: {cpu: "1"}}}]}`)
	before := written.Spec.DeepCopy()
	created, verdict, err := cluster.PodFrom(written)
	require.NoError(t, err)
	assert.Equal(t, fit.Yes, verdict.Answer)
	assert.Equal(t, before, written.Spec)
	assert.Equal(t, corev1.PodQOSGuaranteed, created.Status.QOSClass)
	got, err := yaml.Marshal(created.Spec)
	require.NoError(t, err)
	assert.YAMLEq(t, `{
		dnsPolicy: ClusterFirst, enableServiceLinks: true, hostNetwork: true, restartPolicy: Always, runtimeClassName: boxed,
		schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30,
		nodeSelector: {pool: sandbox}, overhead: {cpu: 250m}, tolerations: [{operator: Exists}],
		volumes: [{name: a, emptyDir: {}}, {name: b, secret: {secretName: s, defaultMode: 420}}],
		containers: [{name: app, image: app, imagePullPolicy: Always, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File,
			ports: [{containerPort: 80, hostPort: 80, protocol: TCP}],
			readinessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1},
			resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: "1", memory: 1Gi}}}]}`, string(got))
}

func TestTemplateOf(t *testing.T) {
	const lateField = `spec: {containers: [{name: app, volumeMounts: [{name: v, bindMountOptions: [noexec]}]}]}`
	cluster := clusterOf(t, node("n"))
	cronJob := object("CronJob", "w")
	cronJob.Object["spec"] = map[string]any{"jobTemplate": workloadOf("Job", "", lateField).Object}
	podTemplate := object("PodTemplate", "w")
	podTemplate.Object["template"] = podObject("", lateField).Object
	all := objects{cronJob, podTemplate, podObject("w", lateField)}
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController"} {
		all = append(all, workloadOf(kind, "w", lateField))
	}
	for _, obj := range all {
		obj.SetNamespace("shop")
		info, err := fit.TemplateOf(obj)
		require.NoError(t, err, obj.GetKind())
		assert.Equal(t, "shop", info.Meta.Namespace)
		assert.Equal(t, "No NodeDeclaredFeatures", brief(check(t, cluster, info, "n")), "a %s keeps the fields that the build lacks", obj.GetKind())
	}

	for _, obj := range []runtime.Object{nil, (*appsv1.Deployment)(nil), &corev1.Service{}, &corev1.ReplicationController{}, object("Service", "s"), object("Deployment", "empty")} {
		_, err := fit.TemplateOf(obj)
		assert.Error(t, err, "%v", obj)
	}
}

func TestAStatefulSetsPodHasItsClaims(t *testing.T) {
	set := workloadOf("StatefulSet", "db")
	merge(set.Object, object("StatefulSet", "db", `spec: {ordinals: {start: 2}, volumeClaimTemplates: [{metadata: {name: data}}]}`).Object)
	info, err := fit.TemplateOf(typed[appsv1.StatefulSet](set))
	require.NoError(t, err)
	assert.Equal(t, "db-2", info.Meta.Name)
	assert.Equal(t, "No VolumeBinding", brief(check(t, clusterOf(t, node("n"), boundClaim("data-db-2"), csiVolume("data-db-2", zoneBVolume)), info, "n")))
}

func TestADeploymentsPodIsOfANewRevision(t *testing.T) {
	info, err := fit.TemplateOf(workloadOf("Deployment", "db", app("db"), podTerm("podAntiAffinity", "db", host, "matchLabelKeys: [pod-template-hash]")))
	require.NoError(t, err)
	cluster := clusterOf(t, node("n"), podOn("n", "db-old", app("db"), `metadata: {labels: {pod-template-hash: 5d4f}}`))
	assert.Equal(t, "Yes", brief(check(t, cluster, info, "n")))
}

func TestCheckDaemonSet(t *testing.T) {
	cluster := clusterOf(t,
		node("cordoned", `spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}`),
		node("tainted", `spec: {taints: [{key: gpu, effect: NoSchedule}]}`),
		node("elsewhere", `metadata: {labels: {zone: b}}`),
		node("full"), podOn("full", "other", cpu("2")),
		node("running"), podOn("running", "agent-x", cpu("3"), `metadata: {ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]}`))
	verdicts, err := cluster.CheckDaemonSet(workloadOf("DaemonSet", "agent", cpu("3"), nodeTerm(`matchExpressions: [{key: zone, operator: In, values: [a]}]`)))
	require.NoError(t, err)
	var got []string
	for _, verdict := range verdicts {
		got = append(got, verdict.Node+" "+brief(verdict.Verdict))
	}
	assert.Equal(t, []string{"cordoned Yes", "full No NodeResourcesFit", "running Yes"}, got)

	_, err = cluster.CheckDaemonSet(workloadOf("Deployment", "web"))
	assert.ErrorContains(t, err, "is not a DaemonSet")
}
