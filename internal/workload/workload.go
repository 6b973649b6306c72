// Package workload knows where the built-in kinds keep their pod template.
package workload

import "k8s.io/apimachinery/pkg/runtime/schema"

// TemplatePath returns the keys that lead from an object to its pod template.
// For a Pod there are none. The result is false for a kind that makes no pods.
func TemplatePath(kind schema.GroupKind) ([]string, bool) {
	switch kind.Group + "/" + kind.Kind {
	case "/Pod":
		return nil, true
	case "/PodTemplate":
		return []string{"template"}, true
	case "/ReplicationController", "batch/Job",
		"apps/DaemonSet", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet",
		"extensions/DaemonSet", "extensions/Deployment", "extensions/ReplicaSet":
		return []string{"spec", "template"}, true
	case "batch/CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}, true
	}
	return nil, false
}
