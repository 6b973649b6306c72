package kubelets

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// retiredFlags are also tried on the releases that lack them.
var retiredFlags = keys("pod-infra-container-image cloud-config register-schedulable boot-id-file network-plugin container-runtime max-pod windows-service")

// textsBySyntax are tried for every flag of a syntax, beside the values of its field.
var textsBySyntax = map[string][]string{
	"bool":     {"true", "false", "1", "T", "yes", ""},
	"string":   {"text", "", " "},
	"int":      {"1", "-1", "x"},
	"int32":    {"0", "1", "0x10", "010", "1_0", "1.0", "2147483648", ""},
	"int64":    {"0", "-5", "9223372036854775808"},
	"duration": {"1m", "0", "-1s", "10", ""},
	"list":     {"", "pods,", `"pods"`, `"pods`, " pods"},
	"ip":       {"", "::1", "010.0.0.1", "localhost"},
	"level":    {"2", "-1", "0x2", "2147483648"},
	"quantity": {"0", "1Ki", "lots", ""},
	"pairs":    {"", ",", "cpu", " cpu = 1 ,", "cpu=1=2", "cpu=1,cpu=2"},
	"onePair":  {"", "full-pcpus-only", "full-pcpus-only=true,strict-cpu-reservation=true"},
	"headers":  {"a:b", "a:b,a:c, d : e:f", "a", ""},
	"gates":    {"", "AllAlpha", "AllBeta=1", " AllAlpha = false ,", "Bogus=true", "AllAlpha=yes"},
	"vmodule":  {"a=1", "a=1,,b=2", "", "a", "=1", "a=-1", "a=1=2"},
	"version":  {"false", "sometimes"},

	"thresholds": {"", "memory.available<1Gi, nodefs.available<5%", "memory.available=1Gi", "memory.available>1Gi"},
	"taints": {
		"", "a=b:NoSchedule", "a:NoExecute,a:NoSchedule", "a:NoExecute,a=b:NoExecute", "a", "a=b", "a=b:Never", "a-", "a:NoSchedule-", "a b-",
		"a=b=c:NoSchedule", "a:b:NoSchedule", "a=b c:NoSchedule", ":NoSchedule", "a:NoSchedule,", "a=:NoSchedule", "a:",
	},
	"reservedMemory": {"", "0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=1Gi", "0:memory=1Gi,1:memory=1Gi", "0", "a:memory=1", "0:cpu=1", "0:memory", "0:memory=x", "0:memory=1;"},
	"labels": {
		"", "team=a,tier", " team = a ,", "team=a b", "a b=c", "=a", "team=a=b", "team=" + strings.Repeat("a", 64), "node-role.kubernetes.io/worker=", "kubernetes.io/role=a",
		"node.kubernetes.io/pool=a", "a.node.kubernetes.io/pool=a", "kubelet.kubernetes.io/a=b", "notkubernetes.io/a=b", "k8s.io/a=b", "a.k8s.io/a=b",
		"topology.kubernetes.io/zone=a", "topology.kubernetes.io/region=a", "topology.kubernetes.io/rack=a", "kubernetes.io/hostname=a", "kubernetes.io/os=plan9",
		"kubernetes.io/arch=arm64", "beta.kubernetes.io/instance-type=a", "beta.kubernetes.io/os=a", "beta.kubernetes.io/arch=a", "node-restriction.kubernetes.io/a=b",
		"failure-domain.beta.kubernetes.io/zone=a", "failure-domain.beta.kubernetes.io/region=a", "node.kubernetes.io/instance-type=a", "kubernetes.io=a",
	},
}

var textsByFlag = map[string][]string{
	"cloud-provider":    {"external", "aws"},
	"hostname-override": {" Node-1 "},
	"node-ip": {
		"192.0.2.1", "2001:db8::1", "0.0.0.0", "192.0.2.1,2001:db8::1", "192.0.2.1, 2001:db8::1", "192.0.2.1,192.0.2.2",
		"0.0.0.0,2001:db8::1", "192.0.2.1,bad", "192.0.2.1,2001:db8::1,192.0.2.3",
	},
}

func (g *generator) flagValues(name string) []string {
	if name == "config" || name == "config-dir" {
		return nil // The question's files stand for these.
	}
	flag := g.Flags[name]
	texts := slices.Concat(textsByFlag[name], textsBySyntax[flag.Syntax])
	for _, value := range g.valuesOf[flag.Field] {
		texts = append(texts, flagText(flag.Syntax, value))
	}
	if len(texts) == 0 {
		return []string{"text"}
	}
	return texts
}

// flag spells a flag in one of the ways that the kubelet takes.
func (g *generator) flag(name, text string) []string {
	isSwitch := g.Flags[name].Syntax == "bool" || g.Flags[name].Syntax == "version"
	// A library's switch without a value can make the kubelet's second parse exit, and the oracle with it.
	if isSwitch && g.Flags[name].Global {
		return []string{"--" + name + "=" + text}
	}
	if g.oneIn(10) {
		name = strings.ReplaceAll(name, "-", "_")
	}
	switch {
	case isSwitch && text == "true" && g.oneIn(2):
		return []string{"--" + name}
	case g.oneIn(6) && (!isSwitch || g.oneIn(6)):
		return []string{"--" + name, text}
	default:
		return []string{"--" + name + "=" + text}
	}
}

func (g *generator) eachFlagAlone() (all []question) {
	g.flagsToTest = slices.DeleteFunc(g.flagsToTest, func(name string) bool { return g.flagValues(name) == nil })
	for _, name := range g.flagsToTest {
		texts := g.flagValues(name)
		for _, text := range texts {
			q := question{Args: g.flag(name, text)}
			if g.oneIn(5) {
				q.Args = append(g.flag(name, pick(g, texts...)), q.Args...)
			}
			if !g.oneIn(4) {
				q.Files = []string{header}
			}
			all = append(all, q)
		}
	}
	for _, line := range []string{
		"", "-v 2", "-v=2", "-v2", "-v", "-x", "-max-pods=5", "--max-pods", "--", "-- --max-pods=5", "-", "--=5", "---max-pods=5", "kubelet --max-pods=5",
		"--Max-Pods=5", "--provider-id --max-pods=5", "--exit-on-lock-contention --lock-file=/lock",
		"--image-credential-provider-config=/a --image-credential-provider-bin-dir=/b",
	} {
		all = append(all, question{Args: keys(line)})
	}
	// These gates bring a default, which a flag turns on too late for.
	for _, gate := range keys("KubeletCrashLoopBackOffMax KubeletEnsureSecretPulledImages") {
		all = append(all, question{Files: []string{header + "featureGates: {" + gate + ": false}"}, Args: []string{"--feature-gates=" + gate + "=true"}})
	}
	return all
}

// flagText writes a field's value as its flag would take it.
func flagText(syntax string, value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case values:
		for _, item := range value {
			parts = append(parts, flagText(syntax, item))
		}
		if syntax == "reservedMemory" {
			return strings.Join(parts, ";")
		}
	case object:
		switch syntax {
		case "taints":
			return flagText("", value["key"]) + "=" + flagText("", value["value"]) + ":" + flagText("", value["effect"])
		case "vmodule":
			return flagText("", value["filePattern"]) + "=" + flagText("", value["verbosity"])
		case "reservedMemory":
			return flagText("", value["numaNode"]) + ":" + flagText("", value["limits"])
		}
		separator := map[string]string{"thresholds": "<", "headers": ":"}[syntax]
		if separator == "" {
			separator = "="
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+separator+flagText("", value[key]))
		}
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(parts, ",")
}
