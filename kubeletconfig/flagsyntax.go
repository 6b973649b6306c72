package kubeletconfig

import (
	"encoding/csv"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/nodefit/nodefit/internal/decode"
)

// flagSyntax is one of the ways in which a flag's text becomes a value of a tree.
type flagSyntax struct {
	// parse gives a nil value for text that leaves the field as it was.
	parse   func(written string) (value any, ok bool)
	example string
	// accumulates is true if a repeated flag adds to its value, rather than replacing it.
	accumulates bool
}

// syntaxes has every syntax that the generated table names.
var syntaxes = map[string]flagSyntax{
	"string":   {parse: asText},
	"bool":     {parse: asBool, example: "true or false"},
	"int":      {parse: asInteger(64), example: "a whole number"},
	"int32":    {parse: asInteger(32), example: "a whole number that fits 32 bits"},
	"int64":    {parse: asInteger(64), example: "a whole number"},
	"level":    {parse: asLevel, example: "a whole number from 0 up"},
	"duration": {parse: asDuration, example: "a duration with its unit, such as 30s"},
	"quantity": {parse: asQuantity, example: "a quantity such as 512Mi"},
	"ip":       {parse: asIP, example: "an IP address such as 0.0.0.0"},
	"version":  {parse: asVersionRequest, example: "true, false or raw"},
	"taints":   {parse: asTaints, example: "taints like key=value:NoSchedule, with commas between them and each key and effect once"},

	"list":           {asList, "items with commas between them, and any quotes in pairs", true},
	"pairs":          {entriesOf("=", asText), "pairs like cpu=100m,memory=1Gi", true},
	"onePair":        {asOnePair, "one pair like name=value, and repeat the flag for more", true},
	"thresholds":     {entriesOf("<", asText), "thresholds like memory.available<100Mi,nodefs.available<10%", true},
	"gates":          {entriesOf("=", asBool), "gates like Name=true,Other=false", true},
	"headers":        {entriesOf(":", func(s string) (any, bool) { return []any{s}, true }), "headers like Name:value,Other:value", true},
	"labels":         {asLabels, "", true},
	"vmodule":        {asModuleLevels, "pairs like kubelet*=4,pleg=2", true},
	"reservedMemory": {asReservedMemory, "a reservation for each NUMA node, like 0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=1Gi", true},
}

func asText(s string) (any, bool) { return s, true }

func asBool(s string) (any, bool) {
	on, err := strconv.ParseBool(s)
	return on, err == nil
}

func asInteger(bits int) func(string) (any, bool) {
	return func(s string) (any, bool) {
		n, err := strconv.ParseInt(s, 0, bits)
		return n, err == nil
	}
}

func asLevel(s string) (any, bool) {
	level, err := strconv.ParseUint(s, 10, 31)
	return level, err == nil
}

func asDuration(s string) (any, bool) {
	_, err := time.ParseDuration(s)
	return s, err == nil
}

func asQuantity(s string) (any, bool) {
	_, err := decode.Quantity(s)
	return s, err == nil
}

func asIP(s string) (any, bool) {
	if s == "" {
		return nil, true
	}
	return s, netutils.ParseIPSloppy(s) != nil
}

func asVersionRequest(s string) (any, bool) {
	_, isBool := asBool(s)
	return s, isBool || s == "raw" || strings.HasPrefix(s, "v")
}

func asList(s string) (any, bool) {
	items := []any{}
	if s == "" {
		return items, true
	}
	fields, err := csv.NewReader(strings.NewReader(s)).Read()
	for _, field := range fields {
		items = append(items, field)
	}
	return items, err == nil
}

func commaSeparated(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' })
}

func entriesOf(separator string, parse func(string) (any, bool)) func(string) (any, bool) {
	return func(s string) (any, bool) {
		entries := map[string]any{}
		for entry := range commaSeparated(s) {
			key, written, found := strings.Cut(entry, separator)
			value, ok := parse(strings.TrimSpace(written))
			if !found || !ok {
				return nil, false
			}
			accumulate(entries, map[string]any{strings.TrimSpace(key): value})
		}
		return entries, true
	}
}

func asOnePair(s string) (any, bool) {
	key, value, found := strings.Cut(s, "=")
	return map[string]any{strings.TrimSpace(key): strings.TrimSpace(value)}, found
}

func asLabels(s string) (any, bool) {
	labels := map[string]any{}
	for entry := range commaSeparated(s) {
		key, value, _ := strings.Cut(entry, "=")
		labels[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return labels, true
}

func asModuleLevels(s string) (any, bool) {
	modules := []any{}
	for entry := range commaSeparated(s) {
		pattern, written, _ := strings.Cut(entry, "=")
		level, ok := asLevel(written)
		if pattern == "" || !ok {
			return nil, false
		}
		modules = append(modules, map[string]any{"filePattern": pattern, "verbosity": level})
	}
	return modules, true
}

func asReservedMemory(s string) (any, bool) {
	if s == "" {
		return nil, true
	}
	reservations := []any{}
	for reservation := range strings.SplitSeq(s, ";") {
		written, amounts, _ := strings.Cut(reservation, ":")
		node, err := strconv.ParseInt(written, 10, 32)
		limits := map[string]any{}
		for entry := range strings.SplitSeq(amounts, ",") {
			name, amount, _ := strings.Cut(entry, "=")
			if _, ok := asQuantity(amount); err != nil || !ok || strings.Contains(name, ":") || !isMemoryOrHugePages(corev1.ResourceName(name)) {
				return nil, false
			}
			limits[name] = amount
		}
		reservations = append(reservations, map[string]any{"numaNode": node, "limits": limits})
	}
	return reservations, true
}

var taintEffects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

// asTaints reads what kubectl taint takes. A taint that ends in a dash is one to remove, which the kubelet drops.
func asTaints(s string) (any, bool) {
	taints, seen := []corev1.Taint{}, map[[2]string]bool{}
	if s == "" {
		return taints, true
	}
	for written := range strings.SplitSeq(s, ",") {
		written, removes := strings.CutSuffix(written, "-")
		key, effect, hasEffect := strings.Cut(written, ":")
		var value string
		if hasEffect {
			key, value, _ = strings.Cut(key, "=")
		}
		effectIsRight := slices.Contains(taintEffects, effect) || removes && !hasEffect
		if !effectIsRight || len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0 || !removes && seen[[2]string{key, effect}] {
			return nil, false
		}
		if !removes {
			seen[[2]string{key, effect}] = true
			taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
		}
	}
	return taints, true
}
