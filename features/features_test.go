package features_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/release"
)

func TestBuiltinIsFreshAndValid(t *testing.T) {
	for _, d := range features.Builtin() {
		clear(d.Gates)
		clear(d.Runtime)
		clear(d.StaticConfig)
	}
	assert.Len(t, features.Builtin(), 19)
	for _, d := range features.Builtin() {
		assert.NoError(t, d.Validate())
		for _, v := range release.Known() {
			for _, gate := range d.Gates {
				_, known := release.LookupGate(v, gate)
				assert.True(t, known || !d.AppliesTo(v), "%s lacks gate %s", v, gate)
			}
		}
	}
}

func TestValidateReportsEverything(t *testing.T) {
	err := features.Descriptor{
		Name: "fast-disk", Doc: " ", Since: release.MustParse("1.37"), MaxVersion: release.MustParse("1.36"),
		Gates: []string{""}, Runtime: []features.Capability{""}, StaticConfig: []features.StaticNeed{{Gates: []string{""}}},
	}.Validate()
	for _, problem := range []string{"a capital first", "Doc is empty", "MaxVersion", "Gates has", "Runtime has", "without a setting", "empty gate name"} {
		assert.ErrorContains(t, err, problem)
	}
}

func ExampleBuiltin() {
	for _, d := range features.Builtin() {
		if d.AppliesTo(release.MustParse("1.35")) {
			fmt.Println(d.Name)
		}
	}
	// Output:
	// GuaranteedQoSPodCPUResize
	// InPlacePodLevelResourcesVerticalScaling
	// RestartAllContainersOnContainerExits
}
