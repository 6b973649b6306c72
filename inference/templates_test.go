package inference_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/inference"
)

func ExampleFindTemplates() {
	templates, err := inference.FindTemplates([]byte(`{"apiVersion": "example.com/v1", "kind": "Trainer", "metadata": {"namespace": "ml"},
		"spec": {"roles": [{"template": {"spec": {"containers": [{"name": "worker", "image": "trainer:1"}]}}}]}}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, template := range templates {
		fmt.Println(template.SpecPath, template.Pod.Meta.Namespace, template.Pod.Spec.Containers[0].Name)
	}
	// Output: spec.roles[0].template.spec ml worker
}

func TestFindTemplates(t *testing.T) {
	const spec = `{containers: [{name: app}]}`
	for written, want := range map[string]string{
		`spec: {template: {spec: {containers: [{image: app}]}}}`:                                 "spec.template.spec",
		`spec: {a: {template: {spec: ` + spec + `}}, b: [{}, {template: {spec: ` + spec + `}}]}`: "spec.a.template.spec spec.b[1].template.spec",
		`spec: {worker: {podSpec: ` + spec + `}}`:                                                "spec.worker.podSpec",
		`template: {spec: ` + spec + `}`:                                                         "template.spec",
		`objects: [{kind: Pod, spec: ` + spec + `}, {kind: Prometheus, spec: ` + spec + `}]`:     "objects[0].spec",
		`spec: ` + spec:                            "",
		`spec: {containerSet: ` + spec + `}`:       "",
		`status: {template: {spec: ` + spec + `}}`: "",
		`spec: {pattern: {spec: {containers: [{name: "*", image: "!*:latest"}]}}}`:         "",
		`spec: {template: {spec: {containers: []}}, other: {spec: {containers: {a: {}}}}}`: "",
		`spec: {t: {spec: {containers: [{name: a, ports: 1}]}}}`:                           "spec.t.spec.containers[0].ports: it must be a list, but it is 1",
		`spec: {podSpec: {containers: [{name: a, ports: 1}]}}`:                             "spec.podSpec.containers[0].ports: it must be a list, but it is 1",
		`spec: ` + strings.Repeat("[", 300) + strings.Repeat("]", 300):                     "nested more than 200 levels deep",
		`spec: [` + strings.Repeat(`{spec: `+spec+`},`, 1000) + `]`:                        "it has too many pod templates for an object of this size",
	} {
		data, err := yaml.YAMLToJSON([]byte(written))
		require.NoError(t, err, written)
		templates, err := inference.FindTemplates(data)
		var got []string
		for _, template := range templates {
			got = append(got, template.SpecPath)
			assert.Nil(t, template.Pod.Status)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		assert.Equal(t, want, strings.Join(got, " "), "%.200s", written)
	}
}
