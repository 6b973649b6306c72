// Package workload knows where the built-in kinds keep their pod template, and
// where a pod keeps its containers.
package workload

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

var templatePaths = map[string]string{
	"Pod":                   "",
	"PodTemplate":           "template",
	"ReplicationController": "spec template",
	"DaemonSet.apps":        "spec template",
	"Deployment.apps":       "spec template",
	"ReplicaSet.apps":       "spec template",
	"StatefulSet.apps":      "spec template",
	"DaemonSet.extensions":  "spec template",
	"Deployment.extensions": "spec template",
	"ReplicaSet.extensions": "spec template",
	"Job.batch":             "spec template",
	"CronJob.batch":         "spec jobTemplate spec template",
}

// Kinds returns the kinds that make pods, as [schema.GroupKind.String] writes them.
func Kinds() []string { return slices.Sorted(maps.Keys(templatePaths)) }

// TemplatePath returns the keys that lead from an object to its pod template.
// For a Pod there are none. The result is false for a kind that makes no pods.
func TemplatePath(kind schema.GroupKind) ([]string, bool) {
	path, ok := templatePaths[kind.String()]
	return strings.Fields(path), ok
}
