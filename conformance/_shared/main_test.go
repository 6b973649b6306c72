// Package conformance holds nodefit to the answers of one Kubernetes release.
// Each release's module links to these files, and adds release_test.go.
package conformance

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/component-base/version"
	"k8s.io/klog/v2"

	// The kubelet's packages register its gates and the JSON log format.
	_ "k8s.io/component-base/logs/json/register"
	_ "k8s.io/kubernetes/cmd/kubelet/app"

	"github.com/nodefit/nodefit/release"
)

var (
	update = flag.Bool("update", false, "rewrite the generated files")

	target = release.MustParse(minorVersion)
	v135   = release.MustParse("1.35")
	v136   = release.MustParse("1.36")
	v137   = release.MustParse("1.37")
	v138   = release.MustParse("1.38")

	defaultGates = utilfeature.DefaultMutableFeatureGate
)

func TestMain(m *testing.M) {
	if linked, err := release.Parse(version.Get().GitVersion); err != nil || linked != target {
		fmt.Println("the oracle must be linked with its version; use conformance/run")
		os.Exit(1)
	}
	klog.LogToStderr(false)
	klog.SetOutput(io.Discard)
	klog.SetLogger(klog.Logger{})
	os.Exit(m.Run())
}

// useGates makes the oracle's process run with these overrides, unless it refuses them.
func useGates(overrides map[string]bool) (featuregate.FeatureGate, error) {
	gate := defaultGates.DeepCopy()
	err := gate.SetFromMap(overrides)
	if err != nil {
		gate = defaultGates
	}
	utilfeature.DefaultMutableFeatureGate, utilfeature.DefaultFeatureGate = gate, gate
	return gate, err
}

func resetGates() {
	utilfeature.DefaultMutableFeatureGate, utilfeature.DefaultFeatureGate = defaultGates, defaultGates
}

// isOn is false for a gate that this release lacks.
func isOn(gate featuregate.FeatureGate, name string) bool {
	_, known := allGates()[featuregate.Feature(name)]
	return known && gate.Enabled(featuregate.Feature(name))
}

// generated compares a file of the root module with what the oracle gives now.
func generated(t *testing.T, path string, content []byte) {
	t.Helper()
	path = filepath.Join("..", "..", path)
	if *update {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, content, 0o644))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, string(stored) == string(content), "%s is stale; run conformance/run generate", path)
}

type (
	object = map[string]any
	values = []any
)

func toJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// as converts through JSON, dropping what T has no place for.
func as[T any](value any) *T {
	var converted T
	if err := json.Unmarshal(toJSON(value), &converted); err != nil {
		panic(err)
	}
	return &converted
}

// invoke calls a function whose signature differs between releases. Loggers
// and contexts are filled in, and an argument of another type is converted through JSON.
func invoke(function any, args ...any) (result any, err error) {
	f := reflect.ValueOf(function)
	in := make([]reflect.Value, f.Type().NumIn())
	for i := range in {
		want := f.Type().In(i)
		holder := reflect.New(want)
		if in[i] = holder.Elem(); want == reflect.TypeFor[klog.Logger]() {
			continue
		}
		if want == reflect.TypeFor[context.Context]() {
			in[i] = reflect.ValueOf(context.Background())
			continue
		}
		if given := reflect.ValueOf(args[0]); given.Type().AssignableTo(want) {
			in[i] = given
		} else if err := json.Unmarshal(toJSON(args[0]), holder.Interface()); err != nil {
			panic(err)
		}
		args = args[1:]
	}
	out := f.Call(in)
	if len(out) == 0 {
		return nil, nil
	}
	err, _ = out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 1))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// overrides sets some of the named gates that this release has, at random.
func (d dice) overrides(names ...string) map[string]bool {
	overrides := map[string]bool{}
	for _, name := range names {
		if _, known := allGates()[featuregate.Feature(name)]; known && d.oneIn(3) {
			overrides[name] = d.oneIn(2)
		}
	}
	return overrides
}

// validGates is [dice.overrides] that the release accepts, and puts them to use.
func (d dice) validGates(names ...string) (map[string]bool, featuregate.FeatureGate) {
	for {
		overrides := d.overrides(names...)
		settleDependencies(overrides)
		if gate, err := useGates(overrides); err == nil {
			return overrides, gate
		}
	}
}
