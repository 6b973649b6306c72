package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/cmd/kubelet/app/options"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
)

// facts is what nodefit's tables are generated from.
type facts struct {
	Gates  map[string]gateFact  `json:"gates"`
	Fields map[string]fieldFact `json:"fields"` // by path, with [] for the items of a list or a map
	Flags  map[string]flagFact  `json:"flags"`
	// EmptyFile is the settings to which each answer's are relative.
	EmptyFile object `json:"emptyFile"`
}

type gateFact struct {
	Stage        string   `json:"stage"`
	Default      bool     `json:"default,omitempty"`
	Locked       bool     `json:"locked,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
}

type fieldFact struct {
	Kind     string `json:"kind"`
	Optional bool   `json:"optional,omitempty"`
	Default  string `json:"default,omitempty"` // as JSON
}

type flagFact struct {
	Syntax     string `json:"syntax"`
	Field      string `json:"field,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Global is true for a flag that a library registers, such as cAdvisor.
	Global bool `json:"global,omitempty"`
}

func readFacts() facts {
	f := facts{readGates(), map[string]fieldFact{}, readFlags(), emptyFile()}
	// Two defaults are given only while a gate is on, and the eviction thresholds only by the loader.
	gates := map[string]bool{}
	for _, name := range []string{"KubeletCrashLoopBackOffMax", "KubeletEnsureSecretPulledImages"} {
		if _, exists := f.Gates[name]; exists {
			gates[name] = true
		}
	}
	defaults := versioned(must(load(header + "featureGates: " + string(must(json.Marshal(gates))))))
	delete(defaults, "featureGates")
	delete(defaults, "evictionHard")
	readMembers(f.Fields, "", reflect.TypeFor[v1beta1.KubeletConfiguration](), defaults)
	return f
}

func readGates() map[string]gateFact {
	var dependencies map[featuregate.Feature][]featuregate.Feature
	if method := reflect.ValueOf(defaultGates).MethodByName("Dependencies"); method.IsValid() {
		dependencies = method.Call(nil)[0].Interface().(map[featuregate.Feature][]featuregate.Feature)
	}
	stages := map[string]string{"ALPHA": "Alpha", "BETA": "Beta", "": "GA", "DEPRECATED": "Deprecated"}
	gates := map[string]gateFact{}
	for name, spec := range defaultGates.GetAll() {
		gate := gateFact{Stage: stages[string(spec.PreRelease)], Default: defaultGates.Enabled(name), Locked: spec.LockToDefault}
		for _, dependency := range slices.Sorted(slices.Values(dependencies[name])) {
			gate.Dependencies = append(gate.Dependencies, string(dependency))
		}
		gates[string(name)] = gate
	}
	return gates
}

var (
	namedKinds = map[string]string{
		"v1.Duration": "duration", "v1.TimeOrMetaDuration": "durationOrNanos", "v1.Time": "time",
		"resource.Quantity": "quantity", "resource.QuantityValue": "quantity",
	}
	basicKinds = map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "bool", reflect.Float64: "float",
		reflect.Int32: "int32", reflect.Uint32: "uint32", reflect.Int64: "int64",
		reflect.Slice: "list", reflect.Map: "map", reflect.Struct: "object",
	}
)

func readMembers(into map[string]fieldFact, prefix string, t reflect.Type, defaults object) {
	for _, member := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); !member.Anonymous && name != "-" {
			readField(into, prefix+name, member.Type, defaults[name])
		}
	}
}

func readField(into map[string]fieldFact, path string, t reflect.Type, usual any) {
	fact := fieldFact{Optional: t.Kind() == reflect.Pointer}
	if fact.Optional {
		t = t.Elem()
	}
	if fact.Kind = namedKinds[t.String()]; fact.Kind == "" {
		fact.Kind = basicKinds[t.Kind()]
	}
	switch fact.Kind {
	case "list", "map":
		readField(into, path+"[]", t.Elem(), nil)
	case "object":
		members, present := usual.(object)
		if readMembers(into, path+".", t, members); present {
			usual = object{}
		}
	}
	if usual != nil {
		fact.Default = string(must(json.Marshal(usual)))
	}
	into[path] = fact
}

// samples has a value of each syntax that no field has by default.
var samples = map[string]string{
	"string": "sample", "int32": "7", "int64": "7", "duration": "7s", "list": "sample", "ip": "192.0.2.7", "level": "7", "quantity": "7",
	"pairs": "a=b", "onePair": "a=b", "thresholds": "a<b", "headers": "a:b", "gates": "a=true",
	"taints": "a:NoSchedule", "reservedMemory": "0:memory=7", "vmodule": "a=7",
}

func syntaxOf(value pflag.Value) string {
	if noSplit := reflect.Indirect(reflect.ValueOf(value)); noSplit.Kind() == reflect.Struct && noSplit.FieldByName("NoSplit").IsValid() && noSplit.FieldByName("NoSplit").Bool() {
		return "onePair"
	}
	typeName := fmt.Sprintf("%T", value)
	if syntax, known := map[string]string{
		"MapStringString": "pairs", "ConfigurationMap": "labels", "LangleSeparatedMapStringString": "thresholds", "MapStringBool": "gates",
		"ColonSeparatedMultimapStringString": "headers", "RegisterWithTaintsVar": "taints", "ReservedMemoryVar": "reservedMemory", "IPVar": "ip",
		"vmoduleConfigurationPFlag": "vmodule", "verbosityLevelPflag": "level", "QuantityValue": "quantity", "stringSliceValue": "list", "versionValue": "version",
	}[typeName[strings.LastIndex(typeName, ".")+1:]]; known {
		return syntax
	}
	return value.Type()
}

// readFlags finds each flag's field by setting the flag, and looking at what changes.
func readFlags() map[string]flagFact {
	global := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddGlobalFlags(global)
	flags := map[string]flagFact{}
	newFlagSet(options.NewKubeletFlags(), &config.KubeletConfiguration{}).VisitAll(func(f *pflag.Flag) {
		fact := flagFact{Syntax: syntaxOf(f.Value), Deprecated: f.Deprecated != "", Global: global.Lookup(f.Name) != nil}
		if !fact.Global {
			kc := must(options.NewKubeletConfiguration())
			before, set := versioned(kc), newFlagSet(options.NewKubeletFlags(), kc)
			sample := samples[fact.Syntax]
			if fact.Syntax == "bool" {
				sample = fmt.Sprint(set.Lookup(f.Name).Value.String() == "false")
			}
			check(set.Set(f.Name, sample))
			fact.Field = changedField(before, versioned(kc))
		}
		flags[f.Name] = fact
	})
	return flags
}

func changedField(before, after object) string {
	for key, value := range after {
		if reflect.DeepEqual(before[key], value) {
			continue
		}
		if members, wasObject := before[key].(object); wasObject {
			return key + "." + changedField(members, value.(object))
		}
		return key
	}
	return ""
}
