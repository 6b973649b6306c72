// Package customfeature is a feature defined outside nodefit.
package customfeature

import (
	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/inference"
)

// Sandbox describes nodes that can run the runtime class "sandbox".
func Sandbox() features.Descriptor {
	return features.Descriptor{
		Name:       "Acme/sandbox",
		Doc:        "Runs a pod in Acme's sandbox.",
		Gates:      []string{"AcmeSandbox"},
		Scheduling: inference.SpecField("runtimeClassName", "sandbox"),
	}
}
