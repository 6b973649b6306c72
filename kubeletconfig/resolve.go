package kubeletconfig

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/release"
)

// resolved is the settings that one release's kubelet arrives at. A setting that
// has a default is never nil here.
type resolved struct {
	Settings
	config *Config
	// version is the release that was asked for, and nearest the known release whose rules are applied.
	version, nearest release.Version
	host             host
	flags            commandLine
	overrides        map[string]bool
	gates            release.FeatureGates

	crashLoopThreshold any // as written
}

// resolver reports only what the kubelet refuses while it reads. The rules judge the result.
type resolver struct {
	*resolved
	*report
	reportedGates map[string]bool
}

// resolve follows the kubelet to its settings: read the flags, decode the main file
// and default it, merge the drop-ins over that, decode and default again, and put the flags on top.
func resolve(config *Config, v release.Version, h host, to *report) *resolved {
	r := resolver{&resolved{config: config, version: v, nearest: nearestRelease(v), host: h}, to, map[string]bool{}}
	r.readFlags()
	var tree map[string]any
	if config.noFile && !r.hasFlag("config") {
		tree = r.defaultsWithoutFile()
	} else {
		tree = r.loadFiles()
	}
	r.flags.applyTo(tree)
	r.useGates(tree)
	r.checkGates("", Source{})
	r.fill(&r.Settings, tree)
	return r.resolved
}

func (r *resolver) loadFiles() map[string]any {
	// The kubelet validates the gates after each layer, so a later layer cannot correct an earlier one.
	if len(r.flags.gates) > 0 {
		r.useGates(nil)
		r.checkGates("", flagSource("feature-gates"))
	}
	main := r.config.main
	if len(r.config.overlays) > 0 {
		main.source = Source{}
	}
	tree := r.decodeAndDefault(main, false)
	r.defaultEviction(tree)
	r.crashLoopThreshold = member(main.tree, crashLoopThresholdKey)
	if r.config.merges {
		r.checkGates("in the main file, ", main.source)
		r.writeBack(tree)
		for _, patch := range r.config.dropIns {
			mergePatch(tree, patch.tree)
			if value, set := patch.tree[crashLoopThresholdKey]; set {
				r.crashLoopThreshold = value
			}
		}
		tree = r.decodeAndDefault(layer{tree: tree}, true)
	}
	if len(r.flags.gates) > 0 {
		r.checkGates("before the flags apply, ", Source{Kind: SourceFile})
	}
	r.dropSplitStreams(tree)
	return tree
}

// dropSplitStreams follows a bug in the kubelet: it resets these fields when it prepares to parse its flags a second time.
func (r *resolver) dropSplitStreams(tree map[string]any) {
	for _, format := range []string{"text", "json"} {
		if path := "logging.options." + format + ".splitStream"; hasPath(tree, path) {
			setPath(tree, path, false)
			r.under(ruleLostFields).warn(path, ReasonIgnored, "has no effect in a file").remedy("use the flag --log-%s-split-stream", format)
		}
	}
}

// defaultsWithoutFile are those from before config files: an open server, and no eviction thresholds.
func (r *resolver) defaultsWithoutFile() map[string]any {
	tree := map[string]any{"readOnlyPort": 10255}
	setPath(tree, "authentication.anonymous.enabled", true)
	setPath(tree, "authentication.webhook.enabled", false)
	setPath(tree, "authorization.mode", "AlwaysAllow")
	// They are filled in before the flags are read.
	r.gates = release.KubeletGates(r.version, nil)
	r.fillDefaults(tree, schemas()[r.nearest].defaults)
	return tree
}

func (r *resolver) fill(settings *Settings, tree map[string]any) {
	if err := assign(reflect.ValueOf(settings).Elem(), tree); err != nil {
		r.under(ruleFieldTypes).fail("", ReasonWrongType, "the configuration cannot be decoded: %v", err).remedy("correct that value")
	}
}

func (r *resolver) decodeAndDefault(written layer, merged bool) map[string]any {
	schema := schemas()[r.nearest]
	types := typeChecker{version: r.nearest, merged: merged, report: r.report, source: written.source}
	tree := types.object(schema.root, nil, written.tree)
	r.useGates(tree)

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
	r.fillDefaults(tree, schema.defaults)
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

func (r *resolver) fillDefaults(tree, defaults map[string]any) {
	for key, value := range defaults {
		if nested, isObject := value.(map[string]any); isObject {
			r.fillDefaults(objectAt(tree, key), nested)
		} else if gate, gated := gatedDefaults[key]; tree[key] == nil && (!gated || r.gates.Enabled(gate)) {
			tree[key] = value
		}
	}
}

// defaultEviction is a step of loading the main file, which drop-ins do not get.
func (r *resolver) defaultEviction(tree map[string]any) {
	if tree["evictionHard"] != nil && tree["mergeDefaultEvictionSettings"] != true {
		return
	}
	defaults := map[string]any{"memory.available": "500Mi", "nodefs.available": "10%", "imagefs.available": "15%"}
	if !r.host.windows {
		maps.Copy(defaults, map[string]any{"memory.available": "100Mi", "nodefs.inodesFree": "5%", "imagefs.inodesFree": "5%"})
	}
	maps.Copy(defaults, objectAt(tree, "evictionHard"))
	tree["evictionHard"] = defaults
}

// writeBack changes the tree as the kubelet's encoding of it for the merge
// does: empty lists and maps vanish, and quantities take their canonical form.
func (r *resolver) writeBack(tree map[string]any) {
	var encoded Settings
	r.fill(&encoded, map[string]any{"reservedMemory": tree["reservedMemory"]})
	data, _ := json.Marshal(encoded.ReservedMemory) // plain data
	tree["reservedMemory"], _, _ = decode.JSONTree(data)

	fields := schemas()[r.nearest].root.fields
	maps.DeleteFunc(tree, func(key string, value any) bool {
		list, _ := value.([]any)
		entries, _ := value.(map[string]any)
		return fields[key] != nil && fields[key].item != nil && len(list)+len(entries) == 0
	})
}
