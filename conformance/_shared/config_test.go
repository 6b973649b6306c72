package conformance

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	"k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/kubeletconfig"
)

// configCase is a main file and its drop-ins, each as values by dotted path.
type configCase struct {
	layers   []object
	asJSON   bool
	cgroupV1 bool
}

func (c configCase) files(t *testing.T) (files [][]byte) {
	t.Helper()
	for _, layer := range c.layers {
		tree := object{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}
		for _, path := range slices.Sorted(maps.Keys(layer)) {
			parent, steps := tree, strings.Split(path, ".")
			for _, step := range steps[:len(steps)-1] {
				child, _ := parent[step].(object)
				copied := object{}
				maps.Copy(copied, child)
				parent[step], parent = copied, copied
			}
			parent[steps[len(steps)-1]] = layer[path]
		}
		file := toJSON(tree)
		if !c.asJSON {
			var err error
			file, err = yaml.JSONToYAML(file)
			require.NoError(t, err)
		}
		files = append(files, file)
	}
	return files
}

// fieldValues returns the values to try for each field of this release, and for some that it lacks.
func fieldValues() map[string]values {
	all := maps.Clone(valuesByField)
	var collect func(prefix string, t reflect.Type)
	collect = func(prefix string, t reflect.Type) {
		for name, member := range members(t) {
			kind, elem := kindOf(member)
			all[prefix+name] = slices.Concat(all[prefix+name], valuesByKind[kind])
			if kind == "objectKind" {
				collect(prefix+name+".", elem)
			}
		}
	}
	collect("", reflect.TypeFor[v1beta1.KubeletConfiguration]())
	delete(all, "apiVersion")
	delete(all, "kind")
	return all
}

func configCases() (cases []configCase) {
	d, byField := newDice(14), fieldValues()
	paths := slices.Sorted(maps.Keys(byField))
	for _, path := range paths {
		for _, value := range byField[path] {
			cases = append(cases, configCase{layers: []object{{path: value}}, asJSON: d.oneIn(4)})
		}
		for _, value := range valuesByField[path] {
			cases = append(cases, configCase{layers: []object{{}, {path: value}}})
		}
	}
	for len(cases) < 24000 {
		c := configCase{layers: []object{{}}, asJSON: d.oneIn(4), cgroupV1: d.oneIn(12)}
		for d.oneIn(4) {
			c.layers = append(c.layers, object{})
		}
		set := func(path string, value any) {
			if d.oneIn(40) {
				path = pick(d, strings.ToLower(path), strings.ToUpper(path[:1])+path[1:], path+"s")
			}
			pick(d, c.layers...)[path] = value
		}
		var gates []string
		for _, name := range pick(d, related...) {
			switch choices := byField[name]; {
			case unicode.IsUpper(rune(name[0])):
				gates = append(gates, name)
			case len(choices) == 0 || d.oneIn(4):
			case d.oneIn(3):
				set(name, choices[0])
			case valuesByField[name] != nil && !d.oneIn(8):
				set(name, pick(d, valuesByField[name]...))
			default:
				set(name, pick(d, choices...))
			}
		}
		for d.oneIn(5) {
			path := pick(d, paths...)
			set(path, pick(d, byField[path]...))
		}
		if d.oneIn(8) {
			gates = append(gates, featureGates()...)
		}
		overrides := d.overrides(gates...)
		if !d.oneIn(10) {
			settleDependencies(overrides)
		}
		layer := pick(d, c.layers...)
		for name, on := range overrides {
			layer["featureGates."+name] = on
		}
		if c.cgroupV1 && !d.oneIn(4) {
			c.layers[0]["failCgroupV1"] = false
		}
		cases = append(cases, c)
	}
	return cases
}

func TestConfigsAgree(t *testing.T) {
	defer resetGates()
	dir := t.TempDir()
	cases := configCases()
	started, undecided, failures := 0, 0, 0
	for _, c := range cases {
		files := c.files(t)
		switch err := compareStart(t, dir, c.cgroupV1, files[0], files[1:]...); {
		case err == nil:
			started++
		case errors.Is(err, errDependsOnMachine):
			undecided++
		case !errors.Is(err, errBothRefuse):
			t.Errorf("%v\ncgroup v1: %t\n%s", err, c.cgroupV1, slices.Concat(files...))
			failures++
			require.Less(t, failures, 10)
		}
	}
	t.Logf("%d configurations: %d start, %d depend on the machine", len(cases), started, undecided)
	require.InDelta(t, len(cases)/2, started, float64(len(cases)/4))
	require.Less(t, undecided, len(cases)/100)
}

// These cannot be written by encoding a tree.
func TestConfigSpellingsAgree(t *testing.T) {
	defer resetGates()
	const jsonHeader = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", `
	for _, file := range []string{
		"", "# nothing\n", "maxPods: 5\n", "kind: KubeletConfiguration\n", "apiVersion: kubelet.config.k8s.io/v1\nkind: KubeletConfiguration\n",
		configHeader + "maxPods: -1\nmaxPods: 5\n",
		configHeader + "maxPods: 5\nmaxPods: -1\n",
		configHeader + "kubeReserved: {cpu: two}\nkubeReserved: {memory: 1Gi}\n",
		configHeader + "maxPods: 110.0\nport: 0x10\nhealthzPort: 1_000\nfailSwapOn: no\n",
		configHeader + "clusterDomain: 2026-01-02\nproviderID: !!str 5\n",
		configHeader + "clusterDomain: yes\n",
		configHeader + "memoryThrottlingFactor: .nan\n",
		configHeader + "kubeReserved: &r {cpu: 100m}\nsystemReserved: {<<: *r, memory: 1Gi}\n",
		configHeader + "maxPods:\t5\n\tport: 1\n",
		"\ufeff" + strings.ReplaceAll(configHeader+"maxPods: 5\n", "\n", "\r\n"),
		"---\n" + configHeader + "maxPods: 5\n...\n",
		"{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}",
		jsonHeader + `"maxPods": 110.0}`,
		jsonHeader + `"maxPods": "5", "maxPods": 5}`,
		jsonHeader + `"maxPods": 5, "maxPods": null}`,
		jsonHeader + `"kubeReserved": {"cpu": "1"}, "kubeReserved": {"memory": "1Gi"}}`,
		jsonHeader + `"maxPods": 5,}`,
		jsonHeader + `"maxPods": 5} {}`,
	} {
		for _, files := range [][]string{{file}, {configHeader, file}} {
			var dropIns [][]byte
			if len(files) > 1 {
				dropIns = append(dropIns, []byte(files[1]))
			}
			if err := compareStart(t, t.TempDir(), false, []byte(files[0]), dropIns...); !errors.Is(err, errBothRefuse) {
				require.NoError(t, err, "%q", files)
			}
		}
	}
}

var errBothRefuse = errors.New("both refuse")

// compareStart returns nil if both start, with the same values and declared features.
func compareStart(t *testing.T, dir string, cgroupV1 bool, main []byte, dropIns ...[]byte) error {
	t.Helper()
	useCgroupV2(!cgroupV1)
	var opts []kubeletconfig.Option
	if cgroupV1 {
		opts = append(opts, kubeletconfig.OnCgroupV1())
	}
	theirs, gate, theirRefusal := startKubelet(t, dir, main, dropIns)
	var ours *kubeletconfig.Settings
	parsed, ourRefusal := kubeletconfig.Parse(main, dropIns...)
	if ourRefusal == nil {
		ours, ourRefusal = parsed.Effective(target, opts...)
	}
	switch {
	case errors.Is(theirRefusal, errDependsOnMachine):
		return theirRefusal
	case theirRefusal != nil && ourRefusal != nil:
		return errBothRefuse
	case theirRefusal != nil || ourRefusal != nil:
		return fmt.Errorf("theirs: %v\nours: %v", theirRefusal, ourRefusal) //nolint:errorlint // either may be nil
	}

	// The kubelet resolves relative paths against the file's directory; we do not know it.
	samePath := cmp.FilterValues(func(a, b string) bool { return filepath.Join(dir, a) == b || filepath.Join(dir, b) == a }, cmp.Ignore())
	if diff := cmp.Diff(as[kubeletconfig.Settings](stringDurations(versioned(t, theirs))), ours, cmpopts.EquateEmpty(), samePath); diff != "" {
		return fmt.Errorf("the effective values differ (-theirs +ours):\n%s", diff)
	}
	cfg, err := parsed.NodeConfiguration(target, opts...)
	require.NoError(t, err)
	declared, err := fw.DiscoverNodeFeatures(cfg)
	require.NoError(t, err)
	if want := peerDiscover(gate, theirs.CPUManagerPolicy, nil); !slices.Equal(want, declared) {
		return fmt.Errorf("declares %v, want %v", declared, want)
	}
	return nil
}

func stringDurations(kc *v1beta1.KubeletConfiguration) *v1beta1.KubeletConfiguration {
	kc.Logging.FlushFrequency.SerializeAsString = true
	return kc
}

func TestUpstreamStructValidates(t *testing.T) {
	off := false
	upstream := v1beta1.KubeletConfiguration{MaxPods: 250, CgroupsPerQOS: &off}
	parsed, err := kubeletconfig.FromStruct(&upstream)
	require.NoError(t, err)
	findings := parsed.Validate(target)
	require.Len(t, findings, 1)
	require.Equal(t, "enforceNodeAllocatable", findings[0].Path)

	upstream.EnforceNodeAllocatable = []string{}
	parsed, err = kubeletconfig.FromStruct(upstream)
	require.NoError(t, err)
	require.Empty(t, parsed.Validate(target))
}
