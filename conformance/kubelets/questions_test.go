package kubelets

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

const (
	header = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	// mixedQuestions is how many have several settings, beside those that try each value alone.
	mixedQuestions = 9000
)

var usualMachine = fixture.Amounts("cpu", "8", "memory", "32Gi", "ephemeral-storage", "100Gi", "hugepages-2Mi", "1Gi")

// generator makes one release's questions, always the same ones.
type generator struct {
	*rand.Rand
	facts
	valuesOf    map[string]values // by field
	flagOf      map[string]string // by field
	paths       []string
	gates       []string
	flagsToTest []string
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func questions(f facts) []question {
	g := &generator{Rand: rand.New(rand.NewPCG(14, 1)), facts: f, valuesOf: maps.Clone(valuesByField), flagOf: map[string]string{}}
	for path, field := range f.Fields {
		if !strings.Contains(path, "[]") && path != "apiVersion" && path != "kind" {
			g.valuesOf[path] = slices.Concat(g.valuesOf[path], valuesByKind[field.Kind])
		}
	}
	for name, flag := range f.Flags {
		g.flagOf[flag.Field] = name
	}
	g.paths, g.gates = slices.Sorted(maps.Keys(g.valuesOf)), slices.Sorted(maps.Keys(f.Gates))
	g.flagsToTest = slices.Concat(slices.Sorted(maps.Keys(f.Flags)), retiredFlags)

	all := slices.Concat(spellingQuestions(), g.eachFieldAlone(), g.eachFlagAlone(), g.eachGateAlone())
	for range mixedQuestions {
		all = append(all, g.mixed())
	}
	for i := range all {
		if all[i].Capacity == nil {
			all[i].Capacity = usualMachine
		}
	}
	return all
}

// file writes values that are given by dotted path.
func (g *generator) file(layer object) string {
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
	data, _ := json.Marshal(tree) // plain data
	if !g.oneIn(4) {
		data, _ = yaml.JSONToYAML(data)
	}
	return string(data)
}

func (g *generator) eachFieldAlone() (all []question) {
	for _, path := range g.paths {
		for _, value := range g.valuesOf[path] {
			all = append(all, question{Files: []string{g.file(object{path: value})}})
		}
		for _, value := range valuesByField[path] {
			all = append(all, question{Files: []string{header, g.file(object{path: value})}})
		}
	}
	// The mixed questions seldom get this far on cgroup v1.
	for _, field := range []string{"singleProcessOOMKill: false", "singleProcessOOMKill: true", "memorySwap: {swapBehavior: LimitedSwap}"} {
		all = append(all, question{Files: []string{header + "failCgroupV1: false\n" + field}, CgroupV1: true})
	}
	// They also seldom have this one name with its gate on.
	tooLong := "featureGates: {DefaultPodSysctls: true}\ndefaultPodSysctls: {net." + strings.Repeat("a", 250) + ": '1'}"
	return append(all, question{Files: []string{header + tooLong}})
}

func (g *generator) eachGateAlone() (all []question) {
	names := slices.Clone(g.gates)
	for _, v := range kubeletconfig.Releases() {
		names = append(names, release.GateNames(v)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		for _, on := range []bool{true, false} {
			if g.oneIn(3) {
				all = append(all, question{Files: []string{header}, Args: g.flag("feature-gates", flagText("gates", object{name: on}))})
			} else {
				all = append(all, question{Files: []string{g.file(object{"featureGates." + name: on})}})
			}
		}
	}
	return all
}

// mixed spreads related settings over a file, drop-ins and flags.
func (g *generator) mixed() question {
	q := question{CgroupV1: g.oneIn(12), Capacity: g.machine()}
	layers := []object{{}}
	for g.oneIn(4) {
		layers = append(layers, object{})
	}
	onlyFlags := g.oneIn(10)
	flagsToo := onlyFlags || g.oneIn(2)
	set := func(path string, value any) {
		if name, has := g.flagOf[path]; has && flagsToo && (onlyFlags || g.oneIn(2)) {
			q.Args = append(q.Args, g.flag(name, flagText(g.Flags[name].Syntax, value))...)
			return
		}
		if g.oneIn(40) {
			path = pick(g, strings.ToLower(path), strings.ToUpper(path[:1])+path[1:], path+"s")
		}
		pick(g, layers...)[path] = value
	}
	var gates []string
	names := pick(g, related...)
	if g.oneIn(6) {
		names = slices.Concat(names, names) // so that layers override each other
	}
	for _, name := range names {
		switch choices := g.valuesOf[name]; {
		case unicode.IsUpper(rune(name[0])):
			gates = append(gates, name)
		case len(choices) == 0 || g.oneIn(4):
		case g.oneIn(3):
			set(name, choices[0])
		case valuesByField[name] != nil && !g.oneIn(8):
			set(name, pick(g, valuesByField[name]...))
		default:
			set(name, pick(g, choices...))
		}
	}
	for g.oneIn(5) {
		path := pick(g, g.paths...)
		set(path, pick(g, g.valuesOf[path]...))
	}
	for flagsToo && g.oneIn(4) {
		name := pick(g, g.flagsToTest...)
		q.Args = append(q.Args, g.flag(name, pick(g, g.flagValues(name)...))...)
	}
	for range 1 + g.IntN(5)/4 {
		if overrides := g.overrides(gates); flagsToo && g.oneIn(2) && len(overrides) > 0 {
			q.Args = append(q.Args, g.flag("feature-gates", flagText("gates", overrides))...)
		} else {
			layer := pick(g, layers...)
			for name, on := range overrides {
				layer["featureGates."+name] = on
			}
		}
	}
	if q.CgroupV1 && !g.oneIn(4) {
		set("failCgroupV1", false)
	}
	for i := 0; i < len(layers) && !onlyFlags; i++ {
		q.Files = append(q.Files, g.file(layers[i]))
	}
	return q
}

// overrides sets some of the named gates and a few others, mostly with what they depend on.
func (g *generator) overrides(names []string) object {
	for g.oneIn(8) {
		names = append(names, pick(g, g.gates...))
	}
	overrides := object{}
	for _, name := range names {
		if _, exists := g.Gates[name]; exists && g.oneIn(3) {
			overrides[name] = g.oneIn(2)
		}
	}
	for changed := !g.oneIn(10); changed; {
		changed = false
		for _, name := range g.gates {
			for _, needed := range g.Gates[name].Dependencies {
				if overrides[name] == true && overrides[needed] == nil && !g.Gates[needed].Default {
					overrides[needed], changed = true, true
				} else if overrides[name] == nil && overrides[needed] == false {
					overrides[name], changed = false, true
				}
			}
		}
	}
	return overrides
}

// machine has sizes as they really come, which percentages do not divide.
func (g *generator) machine() corev1.ResourceList {
	amounts := []string{"cpu", pick(g, "2", "4", "8", "96"), "memory", pick(g, "1Gi", "3919112Ki", "8Gi", "32386520Ki", "791231488Ki")}
	if !g.oneIn(4) {
		amounts = append(amounts, "ephemeral-storage", pick(g, "20Gi", "104845292Ki", "3Mi"))
	}
	if g.oneIn(3) {
		amounts = append(amounts, "hugepages-2Mi", pick(g, "0", "2Mi", "512Mi", "1Gi"))
	}
	return fixture.Amounts(amounts...)
}

// spellingQuestions are files that cannot be written by encoding a tree.
func spellingQuestions() (all []question) {
	const jsonHeader = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", `
	for _, file := range []string{
		"", "# nothing\n", "maxPods: 5\n", "kind: KubeletConfiguration\n", "apiVersion: kubelet.config.k8s.io/v1\nkind: KubeletConfiguration\n",
		header + "maxPods: -1\nmaxPods: 5\n",
		header + "maxPods: 5\nmaxPods: -1\n",
		header + "kubeReserved: {cpu: two}\nkubeReserved: {memory: 1Gi}\n",
		header + "maxPods: 110.0\nport: 0x10\nhealthzPort: 1_000\nfailSwapOn: no\n",
		header + "clusterDomain: 2026-01-02\nproviderID: !!str 5\n",
		header + "clusterDomain: yes\n",
		header + "memoryThrottlingFactor: .nan\n",
		header + "kubeReserved: &r {cpu: 100m}\nsystemReserved: {<<: *r, memory: 1Gi}\n",
		header + "maxPods:\t5\n\tport: 1\n",
		"\ufeff" + strings.ReplaceAll(header+"maxPods: 5\n", "\n", "\r\n"),
		"---\n" + header + "maxPods: 5\n...\n",
		"{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}",
		jsonHeader + `"maxPods": 110.0}`,
		jsonHeader + `"maxPods": "5", "maxPods": 5}`,
		jsonHeader + `"maxPods": 5, "maxPods": null}`,
		jsonHeader + `"kubeReserved": {"cpu": "1"}, "kubeReserved": {"memory": "1Gi"}}`,
		jsonHeader + `"maxPods": 5,}`,
		jsonHeader + `"maxPods": 5} {}`,
	} {
		all = append(all, question{Files: []string{file}}, question{Files: []string{header, file}})
	}
	return all
}
