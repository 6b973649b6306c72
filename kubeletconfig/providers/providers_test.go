package providers_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/kubeletconfig/providers"
	"github.com/nodefit/nodefit/release"
)

type fileCase struct{ name, content, want string }

func fileCases(tb testing.TB) (cases []fileCase) {
	tb.Helper()
	data, err := os.ReadFile("testdata/files.txt")
	require.NoError(tb, err)
	for _, written := range strings.Split(string(data), "\n=== ")[1:] {
		name, rest, _ := strings.Cut(written, "\n")
		content, want, _ := strings.Cut(rest, "--- gives\n")
		cases = append(cases, fileCase{name, content, want})
	}
	require.NotEmpty(tb, cases)
	return cases
}

func judge(content string) (string, error) {
	pools, err := providers.Find([]byte(content))
	var out strings.Builder
	for _, pool := range pools {
		config, err := pool.Config(nil)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&out, strings.TrimSpace(pool.Format+": "+pool.Name))
		for _, f := range config.Validate(release.MustParse("1.37")) {
			switch {
			case f.Reason == kubeletconfig.ReasonDeprecatedFlag || strings.Contains(f.Problem, "only a part"):
			case f.Path == "":
				fmt.Fprintf(&out, "  %s %s\n", f.Severity, f.Problem)
			default:
				fmt.Fprintf(&out, "  %s %s (%s)\n", f.Severity, f.Path, f.Source)
			}
		}
	}
	return out.String(), err
}

func TestFormats(t *testing.T) {
	for _, tc := range fileCases(t) {
		for _, content := range []string{tc.content, "\ufeff" + strings.ReplaceAll(tc.content, "\n", "\r\n"), strings.ReplaceAll(tc.content, "\n", "\r"), "\n" + strings.TrimSpace(tc.content)} {
			got, err := judge(content)
			if !assert.NoError(t, err, tc.name) || !assert.Equal(t, tc.want, got, tc.name) {
				break
			}
		}
	}
}

func TestProcCmdline(t *testing.T) {
	got, err := judge("/usr/bin/kubelet\x00--node-labels=a=b c\x00")
	require.NoError(t, err)
	assert.Equal(t, "command line:\n  error --node-labels[a] (flag --node-labels)\n", got)
}

func TestWhatCannotBeReadPointsToConfigz(t *testing.T) {
	for name, content := range map[string]string{
		"kOps":         "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nspec: {kubelet: {maxPods: 5}}",
		"GKE":          "kubeletConfig: {cpuManagerPolicy: static}",
		"AKS":          `{"cpuManagerPolicy": "static", "imageGcHighThreshold": 90}`,
		"Bottlerocket": "[settings.kubernetes]\nmax-pods = 5",
		"kubespray":    "kubelet_max_pods: 5",
		"shell script": "#!/bin/sh\nkubelet --v=2",
		"ClusterClass": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: ClusterClass\nspec: {patches: [{path: /kubeletExtraArgs}]}",
	} {
		_, err := providers.Find([]byte(content))
		require.ErrorIs(t, err, providers.ErrUnreadable, name)
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, err, "/configz")
	}
	for _, content := range []string{"", "apiVersion: v1\nkind: Pod", "LANG=C", "[Service]\nExecStart=/bin/true", "hello"} {
		_, err := providers.Find([]byte(content))
		assert.ErrorIs(t, err, providers.ErrNoSettings, content)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	const kind = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"
	nested := "Content-Type: text/plain\n\n"
	for i := range 6 {
		nested = fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%[1]d\n\n--b%[1]d\n%[2]s\n--b%[1]d--\n", i, nested)
	}
	for content, want := range map[string]string{
		"machine: {kubelet: {extraConfig: [a]}}":                   "machine.kubelet.extraConfig must be keys and values",
		"machine: {kubelet: {extraArgs: [--v=2]}}":                 "must be a map, or a list of items with a name",
		"kubelet-arg: [{a: b}]":                                    "kubelet-arg[0] must be text",
		"a:\n{{- if .Values.b }}\n  c: d":                          "render it first",
		"KUBELET_NODE='a\nLANG=C":                                  "never closed",
		"kubelet --node-labels='a=b":                               "never closed",
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\ntext": "closing boundary",
		nested:                                   "more than 4 deep",
		kind + "kubeadmConfigPatches: ['a: [']":  "reading kubeadmConfigPatches[0]",
		strings.Repeat(" ", providers.MaxSize+1): "8 MiB",
		kind + "nodes: [" + strings.Repeat("{},"+strings.Repeat(" ", 30), 10_001) + "]":                               "10,000",
		"[Service]\nEnvironment=A=" + strings.Repeat("a", 1000) + "\nExecStart=kubelet" + strings.Repeat(" $A", 2000): "1 MiB",
	} {
		_, err := providers.Find([]byte(content))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzFind(f *testing.F) {
	for _, tc := range fileCases(f) {
		f.Add(tc.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		got, err := judge(content)
		again, errAgain := judge(content)
		require.Equal(t, got, again)
		require.Equal(t, err == nil, errAgain == nil)
		shown := strings.ReplaceAll(got, "\n", "") + fmt.Sprint(err)
		require.False(t, strings.ContainsFunc(shown, unicode.IsControl), "%q", shown)
	})
}

func Example() {
	pools, err := providers.Find([]byte(`
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
nodeGroups:
- name: pinned
  kubeletExtraConfig: {cpuManagerPolicy: static}`))
	if err != nil {
		log.Fatal(err)
	}
	configz, err := kubeletconfig.Parse([]byte(`{"kubeletconfig": {"maxPods": 58}}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, base := range []*kubeletconfig.Config{nil, configz} {
		config, err := pools[0].Config(base)
		if err != nil {
			log.Fatal(err)
		}
		for _, finding := range config.Validate(release.MustParse("1.34")) {
			fmt.Printf("%s: %s\n", finding.Severity, finding.Problem)
		}
	}
	// Output:
	// warning: these are only a part of the kubelet's settings, and the installer's own were not judged
	// warning: cpuManagerPolicy is static, and no CPU is reserved for the system, unless the rest of the node's settings change kubeReserved[cpu] or systemReserved[cpu]
	// error: cpuManagerPolicy is static, and no CPU is reserved for the system
}
