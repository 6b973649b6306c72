package late_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/late"
)

func TestPathsThatCanNeverMatch(t *testing.T) {
	for path, want := range map[string]string{
		"tolerations.operator": "crosses tolerations",
		"nodeSelector.zone":    "crosses nodeSelector",
		"hostname.first":       "hostname has no fields",
		"hostnetwork":          "spelt hostNetwork",
		"containers[0].name":   "joined by dots",
		"future..field":        "joined by dots",
		"":                     "joined by dots",
	} {
		assert.ErrorContains(t, late.NewField[corev1.PodSpec](path).Err(), want, path)
	}
	assert.ErrorContains(t, late.NewField[corev1.PodSpec]("hostNetwork", "true").Err(), "not a string")
	for _, path := range []string{"tolerations", "securityContext.runAsUser", "securityContext.future.field"} {
		assert.NoError(t, late.NewField[corev1.PodSpec](path).Err(), path)
	}
}

func TestReadTakesTheJSONOrElseTheTypedField(t *testing.T) {
	type toleration struct {
		Key    string `json:"key"`
		Future string `json:"future"`
	}
	field, spec := late.NewField[corev1.PodSpec]("tolerations"), &corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "typed"}}}
	for written, want := range map[string][]toleration{"": {{Key: "typed"}}, `{"tolerations": [{"future": "x"}]}`: {{Future: "x"}}, `{}`: nil} {
		got, err := late.Read[[]toleration](field, spec, decode.Raw(append([]byte(nil), written...)))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := late.Read[bool](late.NewField[corev1.PodSpec]("future"), spec, decode.Raw(`{"future": 1}`))
	assert.ErrorContains(t, err, "reading future: it must be true or false")
}

func TestPairGoesByName(t *testing.T) {
	written := decode.Raw(`[{"name": "a", "n": 1}, {"name": "b", "n": 2}]`)
	for names, want := range map[string]string{"a b": "12", "b a": "21", "new a b": "-12", "b": "2", "a renamed": "12", "new a": "-1"} {
		typed, got := strings.Fields(names), ""
		for _, pair := range late.Pair(typed, func(name *string) string { return *name }, written, "name") {
			got += cmp.Or(string(pair.At("n")), "-")
		}
		assert.Equal(t, want, got, names)
	}
}

func TestAnEscapedKeyIsFound(t *testing.T) {
	field := late.NewField[corev1.PodSpec]("future")
	root, possible := field.Root(late.NewSource([]byte(`{"\u0066uture": 0}`)))
	assert.True(t, possible && field.IsSet(&corev1.PodSpec{}, root))
	_, possible = field.Root(late.NewSource([]byte(`{"present": 0}`)))
	assert.False(t, possible)
}

func TestBindMountOptionsAreReadDirectlyOnlyIfTheBuildHasThem(t *testing.T) {
	var mounts []corev1.VolumeMount
	require.NoError(t, json.Unmarshal([]byte(`[{}, {"bindMountOptions": ["noexec"]}]`), &mounts))
	assert.Equal(t, late.NewField[corev1.VolumeMount](late.BindMountOptions).InBuild(), late.HasBindMountOptions(mounts))
	assert.False(t, late.HasBindMountOptions(mounts[:1]))
}
