package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/frameworktest"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/fixture"
)

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := io.WriteString(w, content)
	require.NoError(t, errors.Join(err, w.Close()))
	return compressed.String()
}

func marshal(t *testing.T, format func(any) ([]byte, error), value any) string {
	t.Helper()
	data, err := format(value)
	require.NoError(t, err)
	return string(data)
}

func TestEveryFormOfADumpGivesTheSameFindings(t *testing.T) {
	data, err := os.ReadFile(pending)
	require.NoError(t, err)
	var list struct{ Items []map[string]any }
	require.NoError(t, yaml.Unmarshal(data, &list))
	asJSON := func(value any) string {
		return marshal(t, func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "\t") }, value)
	}
	asYAML := func(value any) string { return marshal(t, yaml.Marshal, value) }
	each := func(format func(any) string, separator string) (joined string) {
		for _, item := range list.Items {
			joined += format(item) + separator
		}
		return joined
	}
	// A list of one kind has no kind in its items. With padding, it is too large to be parsed in one piece.
	typedLists := func(format func(any) string, separator string, padding int) (joined string) {
		byKind := map[[2]any][]any{}
		for _, item := range list.Items {
			key, bare := [2]any{item["apiVersion"], item["kind"]}, maps.Clone(item)
			delete(bare, "apiVersion")
			delete(bare, "kind")
			if key[1] == "Pod" {
				bare["data"] = strings.Repeat("x", padding)
			}
			byKind[key] = append(byKind[key], bare)
		}
		for key, items := range byKind {
			joined += format(map[string]any{"apiVersion": key[0], "kind": fmt.Sprint(key[1], "List"), "items": items}) + separator
		}
		return joined
	}
	secret := map[string]any{"apiVersion": "v1", "kind": "Secret", "data": strings.Repeat("x", 1<<20)}
	large := map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]map[string]any{secret}, list.Items...)}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(asYAML(large), "\n", "\r\n"))
	require.NoError(t, err)
	const logs = "\n==== START logs for container app of pod default/web ====\n{\"kind\": broken\n---\nno newline==== END logs for container app of pod default/web ====\n"
	indented := strings.NewReplacer("\n- ", "\n  # next\n  - ", "\n  ", "\n    ").Replace(asYAML(large))

	want := invokeJSON(t, 1, "", "check", pending).Findings
	for name, form := range map[string]string{
		"JSON values": each(asJSON, "\n"), "JSON documents": each(asJSON, "\n---\n"), "YAML documents": each(asYAML, "...\n---\n# Source: x\n---\n"),
		"an array": asJSON(list.Items), "a large array": asJSON(large["items"]), "a large JSON List": "\ufeff" + asJSON(large) + "\n\t\n",
		"a large YAML List": asYAML(large), "UTF-16": utf16, "an indented List": indented, "gzip": gzipped(t, asJSON(large)),
		"CR alone":          "# A dump\r" + strings.ReplaceAll(each(asYAML, "---\n"), "\n", "\r"),
		"Helm's lines":      "Pulled: example.com/chart:1\nDigest: sha256:1234\n---\n" + string(data),
		"cluster-info dump": typedLists(asJSON, logs, 0), "cluster-info dump -o yaml": typedLists(asYAML, logs+"---\n", 0),
		"large lists with sorted keys": typedLists(asJSON, "", 100_000), "the same in YAML": typedLists(asYAML, "---\n", 100_000),
	} {
		got := invokeJSON(t, 1, form, "check", "-").Findings
		require.Len(t, got, len(want), name)
		for i := range got {
			got[i].File, got[i].Line = want[i].File, want[i].Line
		}
		assert.Equal(t, want, got, name)
	}
	for _, form := range []string{asJSON(large), asYAML(large), indented, each(asJSON, "\n"), asJSON(list.Items), each(asYAML, "---\n")} {
		assert.Regexp(t, `cpu"?: "2"`, strings.Split(form, "\n")[invokeJSON(t, 1, form, "check", "-").Findings[6].Line-1])
	}
}

var padding = "- {apiVersion: v1, kind: Secret, data: " + strings.Repeat("x", 1<<20) + "}\n"

func TestAliasesReachAcrossTheItemsOfALargeList(t *testing.T) {
	input := node("a", "") + "---\napiVersion: v1\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: &id001 {" + cpu("5") + "}}\n" + padding +
		"- {apiVersion: v1, kind: Pod, metadata: {name: q}, spec: *id001}\nkind: List\n"
	o := invokeJSON(t, 1, input, "check", "-")
	assert.Equal(t, []string{"error Unschedulable Pod/p NodeResourcesFit", "error Unschedulable Pod/q NodeResourcesFit"}, o.brief())
	assert.Equal(t, 9, o.Findings[1].Line)
}

func TestTheOrderOfKeysChangesNothing(t *testing.T) {
	for _, members := range [][]string{
		{`"kind": "AllowList"`, `"apiVersion": "example.com/v1"`, `"items": ["a", {"b": 1}]`},
		{`"kind": "AllowList"`, `"apiVersion": "example.com/v1"`, `"metadata": {"name": "a"}`, `"items": [{"apiVersion": "v1", "kind": "Pod"}]`},
		{`"kind": "AllowList"`, `"apiVersion": "example.com/v1"`, `"spec": {}`},
		{`"kind": "AllowList"`, `"apiVersion": "example.com/v1"`, `"items": [{"a": "` + strings.Repeat("x", 1<<21) + `"}]`},
	} {
		for range 2 {
			slices.Reverse(members)
			assert.Equal(t, map[string]int{"AllowList": 1}, invokeJSON(t, 0, "{"+strings.Join(members, ",")+"}", "check", "-").Summary.PassedOver)
		}
	}
}

const helmTemplate = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n"

func TestADirectory(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	want := map[string]string{}
	for _, file := range [][3]string{
		{"dashboard.json", `{"panels": [{"kind": 1}]}`, "not a Kubernetes object"},
		{"array.json", `[1, 2]`, "not a Kubernetes object"},
		{"tsconfig.json", "{\n// comment\n}", "not a Kubernetes object"},
		{".github/workflows/ci.yml", "on: push\njobs: {}\njobs: {}", "not a Kubernetes object"},
		{"Chart.yaml", "apiVersion: v2\nname: web", "not a Kubernetes object"},
		{"._x.json", "\x00\x05\x16\x07", "not a Kubernetes object"},
		{"kustomization.yaml", "kind: Kustomization\nresources: [a.yaml]", "a kustomization"},
		{"json-patch.yaml", "- {op: replace, path: /spec/replicas, value: 2}", "not a Kubernetes object"},
		{"replicas.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: 2}}", "a patch"},
		{"sizes.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: [{name: app}]}}}}", "a patch"},
		{"templates/deployment.yaml", helmTemplate, "an unrendered template"},
		{"templates/if.yaml", "{{- if .Values.on }}\nkind: Pod\n{{- end }}", "an unrendered template"},
		{"flux.yaml", workload("Deployment", "flux", cpu("${CPU}")), "an unrendered template"},
		{"README.md", "[", input.NotManifestName},
		{"vendor/broken.yaml", "apiVersion: v1\nkind: [", ""},
	} {
		want[write(t, dir, file[0], file[1])] = file[2]
	}
	delete(want, filepath.Join(dir, "vendor/broken.yaml"))
	want[filepath.Join(dir, "vendor")], want[filepath.Join(dir, "dangling.yaml")] = "excluded", "a link that leads nowhere"
	write(t, dir, "nodes.YAML.gz", gzipped(t, node("a", "")))
	write(t, dir, "mounted/..2026/app.yaml", workload("Deployment", "mounted", cpu("5")))
	write(t, elsewhere, "app.yaml", workload("Deployment", "linked", cpu("5")))
	for link, target := range map[string]string{
		"dangling.yaml": "nowhere", "linked": elsewhere, "linked-again": elsewhere, "loop": ".", "mounted/..data": "..2026", "mounted/app.yaml": "..data/app.yaml",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}

	o := invokeJSON(t, 1, "", "check", dir, dir, "--exclude=vendor")
	assert.Equal(t, []string{"error NoNodeCanRun Deployment/linked NodeResourcesFit", "error NoNodeCanRun Deployment/mounted NodeResourcesFit"}, o.brief())
	assert.Equal(t, filepath.Join(dir, "mounted/app.yaml"), o.Findings[1].File)
	got := map[string]string{}
	for _, unused := range o.Summary.PassedOverFiles {
		got[unused.File] = unused.Why
	}
	assert.Equal(t, want, got)

	text := invoke("", "check", dir, "--exclude=vendor").stdout
	for name, why := range want {
		assert.Contains(t, text, name)
		if why != "excluded" && why != "a kustomization" && !strings.HasSuffix(name, "sizes.yaml") {
			assert.Equal(t, 2, invoke("", "check", pending, name).code, "%s was named", name)
		}
	}
	assert.Contains(t, invoke("", "check", dir).stderr, "broken.yaml:2", "a broken manifest is not passed over")
	assert.Contains(t, invoke("", "check", pending, filepath.Join(dir, "templates")).stderr, "no document that can be used")
}

func TestFaultsNameTheLineTheFieldAndTheCause(t *testing.T) {
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: d\nspec:\n  template:\n    spec:\n      containers:\n      - resources:\n          limits:\n            memory: 512MB\n"
	list := `{"apiVersion": "v1", "items": [` + "\n" + `{"apiVersion": "v1", "kind": "Secret", "data": "` + strings.Repeat("x", 1<<21) + `"},` + "\n"
	for input, want := range map[string]string{
		"":                        `input: it has no document; the command that wrote it has probably failed`,
		"# nothing\n---\n":        `it has no document`,
		"Error: chart not found":  `it has no document`,
		"---\n---\n" + deployment: `:13: Deployment/d: spec.template.spec.containers[0].resources.limits.memory: "512MB" is not`,
		strings.Replace(deployment, "apps/v1", "v1", 1):                      `:1: Deployment/d: apiVersion: there is no Deployment in "v1"; write apps/v1`,
		strings.Replace(deployment, "apps/v1", "app/v1", 1):                  `there is no Deployment in "app/v1"`,
		strings.Replace(deployment, "apps/v1", "apps/v2", 1):                 `there is no Deployment in "apps/v2"`,
		strings.Replace(deployment, "Deployment", "Deploymnet", 1):           `:2: Deploymnet/d: kind: the kind "Deploymnet" is misspelt; did you mean Deployment?`,
		strings.Replace(deployment, "  name", "\tname", 1):                   `line 4 has a tab`,
		deployment + deployment:                                              `kind: the key is there twice; put a line with ---`,
		node("a", "") + "---\n" + helmTemplate:                               `:8: it is an unrendered template`,
		"{\n\"kind\": \"Pod\",\n\"spec\": {\"a\": 1,}\n}":                    `:3: spec: this is not valid JSON`,
		list + `{"kind": "Po`:                                                `:3: items[1].kind: the JSON ends too soon`,
		list + "\n{\"a\" 1}]}":                                               `:4: items[1].a: this is not valid JSON`,
		list + `{"metadata": {}}], "kind": "List"}`:                          `:3: items[1]: it has no kind`,
		"apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Secret}":           `the list has items and no kind, so the file was probably cut off`,
		"apiVersion: v1\nitems:\n" + padding:                                 `probably cut off`,
		"apiVersion: v1\nitems:\n" + padding + "- a: \"b":                    `a quote is never closed`,
		gzipped(t, node("a", ""))[:60]:                                       `unexpected EOF`,
		"\x00\x01":                                                           `it is not text`,
		"{apiVersion: v1, kind: Node, metadata: {creationTimestamp: today}}": `metadata.creationTimestamp: it must be a time like`,
		"{apiVersion: v1, kind: Node}":                                       `it has no metadata.name`,
		node("a", "") + workload("Deployment", "d", `topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule, labelSelector: {matchExpressions: [{key: a, operator: Near}]}}]`): `:5: Deployment/d:`,
	} {
		r := invoke(input, "check", pending, "-")
		assert.Equal(t, 2, r.code, want)
		assert.Empty(t, r.stdout)
		assert.Contains(t, r.stderr, want)
	}
}

// A stored pod loses its bulky fields when it is read.
func TestStoredPodsKeepWhatTheirFeaturesNeed(t *testing.T) {
	checked := 0
	for _, d := range features.Builtin() {
		if d.Scheduling.IsZero() {
			continue
		}
		needy := frameworktest.PodNeeding(t, d.Name)
		written := map[string]any{"spec": needy.Spec, "status": needy.Status}
		if source := needy.Source(); source != nil {
			require.NoError(t, json.Unmarshal(source, &written))
		}
		written["apiVersion"], written["kind"], written["metadata"] = "v1", "Pod", map[string]any{"name": "p", "uid": "1"}
		assert.Contains(t, invoke(marshal(t, json.Marshal, written), "check", "-").stdout, d.Name)
		checked++
	}
	assert.Greater(t, checked, 8)
}

func TestStoredPodsAreTrimmedAndComeBackFromTheShelf(t *testing.T) {
	for _, asYAML := range []bool{false, true} {
		var dump bytes.Buffer
		require.NoError(t, fixture.WriteDump(&dump, 40, asYAML))
		var shelf input.Shelf
		var objects []*input.Object
		var written []string
		reader := input.Reader{Stdin: bytes.NewReader(dump.Bytes())}
		reader.Read([]string{"-"}, func(o *input.Object) error {
			if len(objects)%100 == 0 {
				written = append(written, string(o.JSON))
			}
			shelf.Put(o)
			objects = append(objects, o)
			return nil
		})
		require.Empty(t, reader.Faults)
		require.Len(t, objects, 40+40*fixture.PodsPerNode)
		for i, want := range written {
			assert.Equal(t, want, string(shelf.Get(objects[100*i]).JSON))
			assert.Less(t, len(want), 1800)
		}
	}
}
