// Package featurename knows which names the API server accepts for a declared feature.
package featurename

import "regexp"

const maxLength = 253

var wellFormed = regexp.MustCompile(`^[A-Z](?:/?[[:alpha:]]|[[:digit:]])*$`)

// Problem says how to correct name, or returns "" if it is acceptable.
func Problem(name string) string {
	switch {
	case len(name) > maxLength:
		return "a feature name has at most 253 bytes"
	case !wellFormed.MatchString(name):
		return "write a feature name like FastDisk or Acme/fastDisk: letters and digits, a capital first, and a letter after each slash"
	}
	return ""
}
