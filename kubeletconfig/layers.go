package kubeletconfig

import (
	"encoding/json"
	"maps"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/release"
)

// resolve follows the kubelet from the files to its settings: decode the main
// file and default it, then merge the drop-ins over that, decode and default again.
func (c *checker) resolve(config *Config) {
	tree := c.decodeAndDefault(config.main, false)
	c.defaultEviction(tree)
	logsDir := tree["podLogsDir"]
	threshold := member(config.main, crashLoopThresholdKey)

	if config.merges {
		// The kubelet refuses bad gates before a drop-in can mend them.
		c.checkGates("in the main file, ")
		c.writeBack(tree)
		for _, patch := range config.dropIns {
			mergePatch(tree, patch)
			if value, set := patch[crashLoopThresholdKey]; set {
				threshold = value
			}
			if _, set := patch["podLogsDir"]; set {
				logsDir = nil
			}
		}
		tree = c.decodeAndDefault(tree, true)
	}
	c.checkGates("")
	c.logsDirIsFromMainFile = logsDir == tree["podLogsDir"]
	c.crashLoopThreshold = threshold
	c.fill(&c.Settings, tree)
}

func (c *checker) fill(settings *Settings, tree map[string]any) {
	data, err := json.Marshal(tree)
	if err == nil {
		err = json.Unmarshal(data, settings)
	}
	if err != nil {
		c.fail("", ReasonWrongType, "the configuration cannot be decoded: %v", err)
	}
}

func (c *checker) decodeAndDefault(written map[string]any, merged bool) map[string]any {
	schema := schemas[c.version.Nearest()]
	types := typeChecker{version: c.version, merged: merged, findings: &c.findings}
	tree := types.object(schema.root, nil, written)

	writtenGates, _ := tree["featureGates"].(map[string]any)
	c.overrides = make(map[string]bool, len(writtenGates))
	for name, on := range writtenGates {
		c.overrides[name] = on == true
	}
	c.gates = release.Gates(c.version, c.overrides)

	// These defaults depend on other fields.
	if update := tree["nodeStatusUpdateFrequency"]; update != nil && tree["nodeStatusReportFrequency"] == nil {
		tree["nodeStatusReportFrequency"] = update
	}
	if wholeNumber(tree["maxParallelImagePulls"]) > 1 && tree["serializeImagePulls"] == nil {
		tree["serializeImagePulls"] = false
	}
	if wholeNumber(tree["podPidsLimit"]) < 0 {
		delete(tree, "podPidsLimit")
	}
	fillDefaults(tree, schema.defaults(), func(key string) bool {
		gate, gated := gatedDefaults[key]
		return !gated || c.gates.Enabled(gate)
	})
	return tree
}

// gatedDefaults are the fields that get their default only while a gate is on.
var gatedDefaults = map[string]string{
	"maxContainerRestartPeriod":              crashLoopGate,
	"imagePullCredentialsVerificationPolicy": pullVerificationGate,
}

func wholeNumber(value any) int64 {
	number, _ := value.(json.Number)
	whole, _ := number.Int64()
	return whole
}

func fillDefaults(tree, defaults map[string]any, applies func(key string) bool) {
	for key, value := range defaults {
		if nested, isObject := value.(map[string]any); isObject {
			fillDefaults(objectAt(tree, key), nested, applies)
		} else if tree[key] == nil && applies(key) {
			tree[key] = value
		}
	}
}

// objectAt returns the object under a key, and first puts one there if need be.
func objectAt(tree map[string]any, key string) map[string]any {
	object, isObject := tree[key].(map[string]any)
	if !isObject {
		object = map[string]any{}
		tree[key] = object
	}
	return object
}

// defaultEviction is a step of loading the main file, which drop-ins do not get.
func (c *checker) defaultEviction(tree map[string]any) {
	if tree["evictionHard"] != nil && tree["mergeDefaultEvictionSettings"] != true {
		return
	}
	defaults := map[string]any{"memory.available": "500Mi", "nodefs.available": "10%", "imagefs.available": "15%"}
	if !c.host.windows {
		maps.Copy(defaults, map[string]any{"memory.available": "100Mi", "nodefs.inodesFree": "5%", "imagefs.inodesFree": "5%"})
	}
	maps.Copy(defaults, objectAt(tree, "evictionHard"))
	tree["evictionHard"] = defaults
}

// writeBack changes the tree as the kubelet's encoding of it for the merge
// does: empty lists and maps vanish, and quantities take their canonical form.
func (c *checker) writeBack(tree map[string]any) {
	var encoded Settings
	c.fill(&encoded, map[string]any{"reservedMemory": tree["reservedMemory"]})
	data, _ := json.Marshal(encoded.ReservedMemory) // plain data
	tree["reservedMemory"], _, _ = decode.JSONTree(data)

	fields := schemas[c.version.Nearest()].root.fields
	maps.DeleteFunc(tree, func(key string, value any) bool {
		list, _ := value.([]any)
		entries, _ := value.(map[string]any)
		return fields[key] != nil && fields[key].item != nil && len(list)+len(entries) == 0
	})
}

// mergePatch applies a JSON merge patch (RFC 7386), and shares no object with it.
func mergePatch(tree, patch map[string]any) {
	for key, value := range patch {
		if nested, isObject := value.(map[string]any); isObject {
			mergePatch(objectAt(tree, key), nested)
		} else if value == nil {
			delete(tree, key)
		} else {
			tree[key] = value
		}
	}
}
