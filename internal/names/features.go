// Package names knows what Kubernetes makes of the names of declared features, resources and sysctls.
package names

import "regexp"

const longestFeatureName = 253

var wellFormedFeature = regexp.MustCompile(`^[A-Z](?:/?[[:alpha:]]|[[:digit:]])*$`)

// FeatureProblem says how to correct name, or returns "" if it is acceptable.
func FeatureProblem(name string) string {
	switch {
	case len(name) > longestFeatureName:
		return "a feature name has at most 253 bytes"
	case !wellFormedFeature.MatchString(name):
		return "write a feature name like FastDisk or Acme/fastDisk: letters and digits, a capital first, and a letter after each slash"
	}
	return ""
}
