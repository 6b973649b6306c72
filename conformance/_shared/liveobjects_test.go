package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/labels"
)

// TestWhichLiveObjectsTakeAMigration holds the table in docs/pods-and-labels.md to the API server's update validation.
func TestWhichLiveObjectsTakeAMigration(t *testing.T) {
	const (
		oldZone    = `{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}`
		newZone    = `{key: topology.kubernetes.io/zone, operator: In, values: [a]}`
		selector   = `nodeSelector: {beta.kubernetes.io/os: linux}`
		affinity   = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [` + oldZone + `]}]}}}`
		toleration = `tolerations: [{key: node-role.kubernetes.io/master, operator: Exists}]`
		spread     = `topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: failure-domain.beta.kubernetes.io/zone}]`
		repulsion  = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: failure-domain.beta.kubernetes.io/zone}]}}`

		spec     = `spec: {containers: [{name: app, image: app}], restartPolicy: Never, %s}`
		template = `selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, ` + spec + `}`
		aJob     = `apiVersion: batch/v1, kind: Job, spec: {manualSelector: true, ` + template
	)
	podParts, jobParts := []string{selector, affinity, toleration, spread, repulsion}, []string{selector, affinity, toleration}
	for _, tc := range []struct {
		strategy     rest.RESTUpdateStrategy
		written      string
		parts, taken []string
	}{
		{deployment.Strategy, `apiVersion: apps/v1, kind: Deployment, spec: {` + strings.Replace(template, "Never", "Always", 1) + `}`, podParts, podParts},
		{runtimeclass.Strategy, `apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: h, scheduling: {%s}`, []string{selector, toleration}, []string{selector, toleration}},
		{job.Strategy, aJob + `}`, podParts, nil},
		{job.Strategy, aJob + `, suspend: true}`, podParts, jobParts},
		{job.Strategy, aJob + `, suspend: true}, status: {active: 1, startTime: "2026-01-01T00:00:00Z"}`, podParts, nil},
		{podregistry.Strategy, `apiVersion: v1, kind: Pod, ` + spec, podParts, []string{toleration}},
		{persistentvolume.Strategy, `apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data},
			nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [%s]}]}}}`, []string{oldZone, oldZone + "," + newZone}, []string{oldZone}},
	} {
		for _, part := range tc.parts {
			written, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{metadata: {name: a, resourceVersion: "1"}, `+tc.written+`}`, part))
			require.NoError(t, err)
			live, kind, err := legacyscheme.Codecs.UniversalDeserializer().Decode(written, nil, nil)
			require.NoError(t, err)
			if legacyscheme.Scheme.Default(live); tc.strategy.NamespaceScoped() {
				live.(metav1.Object).SetNamespace("default")
			}
			migrated, report, err := labels.Migrate(live)
			require.NoError(t, err)
			require.NotEmpty(t, report.Changed, "%s", written)

			ctx := apirequest.WithRequestInfo(t.Context(), &apirequest.RequestInfo{APIGroup: kind.Group, APIVersion: kind.Version})
			internal := func(obj runtime.Object) runtime.Object {
				converted, err := legacyscheme.Scheme.ConvertToVersion(obj, runtime.InternalGroupVersioner)
				require.NoError(t, err)
				return converted
			}
			require.Empty(t, tc.strategy.ValidateUpdate(ctx, internal(live), internal(live)), "%s", written)
			refusals := tc.strategy.ValidateUpdate(ctx, internal(migrated), internal(live))
			assert.Equal(t, slices.Contains(tc.taken, part), len(refusals) == 0, "%s: %v", written, refusals)
		}
	}
}
