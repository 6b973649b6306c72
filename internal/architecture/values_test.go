package architecture

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/kubeletconfig"
	nodelabels "github.com/nodefit/nodefit/labels"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// plainValues has an empty value of each exported struct that is plain data.
var plainValues = []any{
	release.Version{}, release.FeatureGates{}, release.Gate{}, release.GateError{},
	matching.Set{}, matching.Summary{}, matching.Shortfall{},
	features.NodeConfiguration{}, features.StaticConfiguration{}, features.StaticNeed{},
	framework.Cause{}, framework.MissingFeature{}, framework.Explanation{}, framework.Requirement{},
	admission.MissingFeaturesError{}, kubelet.Decision{},
	fit.CheckInfo{}, fit.DaemonPod{}, fit.Cause{}, fit.NodeVerdict{}, fit.Verdict{}, fit.Reason{}, fit.Resize{},
	kubeletconfig.Finding{}, kubeletconfig.Overlay{}, kubeletconfig.Rule{}, kubeletconfig.Source{},
	nodelabels.Finding{}, nodelabels.Report{}, nodelabels.Deprecation{}, podutil.InvalidAmount{},
}

// fill gives every field below a value something other than zero.
func fill(t *testing.T, value reflect.Value) {
	t.Helper()
	gates := release.KubeletGates(release.Latest(), map[string]bool{"AllAlpha": true, "Mine": false})
	for _, sample := range []any{release.Latest(), matching.NewSet("A", "B"), gates, "text", true, 3, 0.5, byte(1)} {
		if s := reflect.ValueOf(sample); s.Type() == value.Type() || s.Kind() == value.Kind() && s.Kind() != reflect.Struct {
			value.Set(s.Convert(value.Type()))
			return
		}
	}
	switch value.Kind() {
	case reflect.Interface:
		value.Set(reflect.ValueOf(gates))
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0))
	case reflect.Map:
		key, entry := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(t, key)
		fill(t, entry)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, entry)
	default:
		require.Equal(t, reflect.Struct, value.Kind())
		for i := range value.NumField() {
			fill(t, value.Field(i))
		}
	}
}

func TestPlainValuesCompareAndMarshal(t *testing.T) {
	for _, empty := range plainValues {
		filled, back := reflect.New(reflect.TypeOf(empty)), reflect.New(reflect.TypeOf(empty))
		fill(t, filled.Elem())
		data, err := json.Marshal(filled.Interface())
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, back.Interface()))
		assert.True(t, equality.Semantic.DeepEqual(filled.Interface(), back.Interface()), "%T: %s", empty, data)
		assert.False(t, equality.Semantic.DeepEqual(filled.Elem().Interface(), empty), "%T", empty)
	}
}

// TestEveryOtherStructSaysHowToHandleIt fails for a new exported struct that is
// neither listed above nor documented.
func TestEveryOtherStructSaysHowToHandleIt(t *testing.T) {
	// These hold only API objects, or are compared with the kubelet's own types in conformance.
	covered := map[string]bool{"admission.Request": true, "podutil.TemplateOptions": true}
	for _, value := range plainValues {
		covered[reflect.TypeOf(value).String()] = true
	}
	var coverParts func(reflect.Type)
	coverParts = func(of reflect.Type) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if covered[of.String()] = true; of.Kind() == reflect.Struct && strings.HasPrefix(of.String(), "kubeletconfig.") {
			for i := range of.NumField() {
				coverParts(of.Field(i).Type)
			}
		}
	}
	coverParts(reflect.TypeFor[kubeletconfig.Settings]())
	eachFile(t, func(dir string, isTest bool, file *ast.File) {
		_, isListed := mayImport[dir]
		for _, declaration := range file.Decls {
			types, ok := declaration.(*ast.GenDecl)
			if !ok || types.Tok != token.TYPE || isTest || !isListed || strings.HasPrefix(dir, "internal/") {
				continue
			}
			spec := types.Specs[0].(*ast.TypeSpec)
			name := file.Name.Name + "." + spec.Name.Name
			if _, isStruct := spec.Type.(*ast.StructType); isStruct && spec.Name.IsExported() && !covered[name] {
				assert.Regexp(t, `(?i)compare|by its\s+pointer`, types.Doc.Text(), name)
			}
		}
	})
}

type ownGates map[string]bool

func (g ownGates) Enabled(name string) bool {
	on, known := g[name]
	if !known {
		panic("unknown gate")
	}
	return on
}

func TestANodeConfigurationKeepsGatesOfAnyTypeInJSON(t *testing.T) {
	v := release.MustParse("1.37")
	data, err := json.Marshal(features.NodeConfiguration{Version: v, FeatureGates: ownGates{features.VolumeBindMountOptions: true}})
	require.NoError(t, err)
	var back features.NodeConfiguration
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, release.Gates(v, map[string]bool{features.VolumeBindMountOptions: true}), back.FeatureGates)
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Version": "1.37", "FeatureGates": {}}`), &back), "not known")
}

func TestAResultMarshals(t *testing.T) {
	for want, result := range map[string]matching.Result{
		`{"isMatch":true,"unsatisfiedRequirements":[]}`:     matching.Match(matching.NewSet("A"), []string{"A"}),
		`{"isMatch":false,"unsatisfiedRequirements":["B"]}`: matching.Match(matching.NewSet("A", "B"), []string{"A"}),
	} {
		data, err := json.Marshal(result)
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
		var back matching.Result
		require.NoError(t, json.Unmarshal(data, &back))
		assert.True(t, back.Equal(result) && !back.Equal(matching.Result{}))
	}
}
