package kubeletconfig_test

import (
	"embed"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

const header = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

var v = release.MustParse

func parse(t *testing.T, body string, dropIns ...string) *kubeletconfig.Config {
	t.Helper()
	var files [][]byte
	for _, dropIn := range dropIns {
		files = append(files, []byte(header+dropIn))
	}
	config, err := kubeletconfig.Parse([]byte(header+body), files...)
	require.NoError(t, err)
	return config
}

func effective(t *testing.T, config *kubeletconfig.Config, version string) *kubeletconfig.Settings {
	t.Helper()
	settings, err := config.Effective(v(version))
	require.NoError(t, err)
	return settings
}

func TestEveryFormGivesTheSameSettings(t *testing.T) {
	data, err := os.ReadFile("testdata/kubeadm.yaml")
	require.NoError(t, err)
	clean := string(data)
	asJSON, err := yaml.YAMLToJSON(data)
	require.NoError(t, err)
	quoted, err := json.Marshal(clean)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	require.NoError(t, err)

	want := effective(t, parse(t, strings.NewReplacer("apiVersion:", "#", "kind:", "#").Replace(clean)), "1.37")
	require.Equal(t, "systemd", want.CgroupDriver)
	configz, err := json.Marshal(map[string]any{"kubeletconfig": want})
	require.NoError(t, err)
	for name, form := range map[string]string{
		"clean": clean, "JSON": string(asJSON), "JSON with a BOM": "\ufeff" + string(asJSON), "BOM": "\ufeff" + clean, "PowerShell": utf16,
		"empty documents": "---\n# note\n---\n" + clean + "---\n",
		"kubeadm":         "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n---\n" + clean + "---\nkind: KubeProxyConfiguration\n",
		"ConfigMap":       "apiVersion: v1\nkind: ConfigMap\ndata:\n  kubelet: " + string(quoted),
		"configz":         string(configz),
	} {
		config, err := kubeletconfig.Parse([]byte(form))
		require.NoError(t, err, name)
		assert.Empty(t, config.Validate(v("1.37")), name)
		assert.Equal(t, want, effective(t, config, "1.37"), name)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	laughs := "a: &a [" + strings.Repeat("x,", 9) + "x]\n"
	for name := 'b'; name <= 'k'; name++ {
		laughs += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 10) + "]\n"
	}
	for file, want := range map[string]string{
		"":                                    "empty",
		"# only this\n---\n":                  "empty",
		"maxPods: 5":                          "no kind",
		"kind: KubeletConfiguration":          "no apiVersion",
		"kind: Pod":                           `"Pod"`,
		"```yaml\n" + header + "```":          "line 1 has a Markdown fence",
		"// note\n{\n\"a\": 1}":               "line 1 has a comment",
		header + "logging:\n\tformat: json":   "line 4 has a tab",
		"kind:\u00a0A\nb: c":                  "line 1 has a no-break space",
		"kind: [a]":                           "a list",
		"- a":                                 "a list",
		"kind: A\n---\nkind: B":               "none of its 2 documents",
		header + "---\n" + header:             "documents 1 and 2",
		header + "maxPods: [":                 "line 3",
		"{\n\"maxPods\": 5,\n}":               "line ",
		"kind: ConfigMap\ndata: {kubelet: a}": "data.kubelet",
		header + "#" + strings.Repeat(" ", kubeletconfig.MaxSize):            "1 MiB",
		header + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300): "200 levels",
		strings.Repeat(`{"a":`, 300):                                         "200 levels",
		header + laughs:                                                      "alias",
		header + "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 10_000) + "]": "aliases expand",
	} {
		_, err := kubeletconfig.Parse([]byte(file))
		assert.ErrorContains(t, err, want)
	}
	for dropIn, want := range map[string]string{
		"maxPods: 5": "drop-in 1: it has no kind", header + "port: 1\nport: 2": "more than once", strings.Repeat(" ", kubeletconfig.MaxSize): "1 MiB",
	} {
		_, err := kubeletconfig.Parse([]byte(header), []byte(dropIn))
		assert.ErrorContains(t, err, want)
	}
}

func TestDropInsMergeOverTheDefaultedFile(t *testing.T) {
	config := parse(t, "maxPods: 50\npodsPerCore: 5\nclusterDNS: [a, b]\nkubeReserved: {cpu: 1m, memory: 1Gi}",
		"maxPods: 60\nclusterDNS: [c]\nkubeReserved: {cpu: null}\nevictionHard: {memory.available: 1Gi}",
		"maxPods: null\npodspercore: 7\nnodeStatusUpdateFrequency: 20s")
	for range 2 {
		got := effective(t, config, "1.37")
		assert.EqualValues(t, 110, got.MaxPods)
		assert.EqualValues(t, 7, got.PodsPerCore)
		assert.Equal(t, []string{"c"}, got.ClusterDNS)
		assert.Equal(t, map[string]string{"memory": "1Gi"}, got.KubeReserved)
		assert.Len(t, got.EvictionHard, 5)
		assert.Equal(t, 5*time.Minute, got.NodeStatusReportFrequency.Duration)
		clear(got.EvictionHard)
		clear(got.EnforceNodeAllocatable)
	}
	assert.Len(t, effective(t, parse(t, "evictionHard: {memory.available: 1Gi}"), "1.37").EvictionHard, 1)
}

func TestParseFS(t *testing.T) {
	file := func(body string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(header + body)} }
	dir := fstest.MapFS{"10.conf": file("maxPods: 10\nport: 1"), "20/a.conf": file("maxPods: 20"), "30.yaml": file("maxPods: 30")}
	config, err := kubeletconfig.ParseFS([]byte(header), dir)
	require.NoError(t, err)
	got := effective(t, config, "1.37")
	assert.Equal(t, []int32{20, 1}, []int32{got.MaxPods, got.Port})
	assert.Contains(t, config.Validate(v("1.37"))[0].Message, "30.yaml")

	dir["40.conf"] = file("[")
	_, err = kubeletconfig.ParseFS([]byte(header), dir)
	assert.ErrorContains(t, err, "40.conf")
	dir["40.conf"] = file(strings.Repeat("#", kubeletconfig.MaxSize))
	_, err = kubeletconfig.ParseFS([]byte(header), dir)
	assert.ErrorContains(t, err, "1 MiB")
	_, err = kubeletconfig.ParseFS([]byte(header), nil)
	assert.Error(t, err)
}

func TestFromStruct(t *testing.T) {
	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{MaxPods: 250, CgroupsPerQOS: ptr.To(false), EnforceNodeAllocatable: []string{}})
	require.NoError(t, err)
	assert.Empty(t, config.Validate(v("1.35")))
	assert.EqualValues(t, 250, effective(t, config, "1.35").MaxPods)
	for _, bad := range []any{nil, (*kubeletconfig.Settings)(nil), "text", func() {}, map[string]string{"kind": "Pod"}} {
		_, err := kubeletconfig.FromStruct(bad)
		assert.Error(t, err)
	}
}

func FuzzParse(f *testing.F) {
	kubeadm, err := os.ReadFile("testdata/kubeadm.yaml")
	require.NoError(f, err)
	f.Add(string(kubeadm), "")
	f.Add(`{"kubeletconfig": {"maxPods": 1, "maxPods": 2, "logging": {"flushFrequency": 5, "vmodule": [null]}}}`, "maxpods: 3")
	f.Add(header+"memoryManagerPolicy: Static\nreservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]\nkubeReserved: &r {memory: 924Mi, hugepages-2Mi: 2Mi}\nsystemReserved: *r",
		"featureGates: {AllBeta: false}\nregisterWithTaints: [{key: a, timeAdded: 2026-01-02T15:04:05Z}]")
	f.Add(header+"cpuManagerPolicy: static\nreservedSystemCPUs: 0-1\ntracing: {endpoint: a}\nevictionSoft: {pid.available: 5%}", "crashLoopThreshold: 3\nlogging: null")
	f.Fuzz(func(t *testing.T, main, dropIn string) {
		var dropIns [][]byte
		if dropIn != "" {
			dropIns = append(dropIns, []byte(header+dropIn))
		}
		config, err := kubeletconfig.Parse([]byte(main), dropIns...)
		if err != nil {
			requirePrintable(t, err.Error())
			return
		}
		for _, version := range []release.Version{v("1.35"), release.Latest()} {
			findings := config.Validate(version)
			require.Equal(t, findings, config.Validate(version))
			for _, finding := range findings {
				requirePrintable(t, finding.Error())
				require.NotContains(t, finding.Message, "cannot be decoded", "the type check let something through")
			}
		}
	})
}

func requirePrintable(t *testing.T, message string) {
	t.Helper()
	require.False(t, strings.ContainsFunc(message, func(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }), "%q", message)
}

func TestATypedNilDirectoryIsAnError(t *testing.T) {
	_, err := kubeletconfig.ParseFS([]byte("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration"), (*embed.FS)(nil))
	assert.ErrorContains(t, err, "directory is nil")
}
