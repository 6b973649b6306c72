package kubeletconfig

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

// checker holds one kubelet's settings for the rules, and what they find. A
// setting that has a default is never nil here.
type checker struct {
	Settings
	version   release.Version
	host      host
	overrides map[string]bool
	gates     release.FeatureGates
	findings  Findings

	logsDirIsFromMainFile bool
	crashLoopThreshold    any // as written
	reportedGates         map[string]bool
}

func (c *checker) fail(path string, reason Reason, format string, args ...any) {
	c.findings.add(SeverityError, path, reason, format, args...)
}

func (c *checker) warn(path string, reason Reason, format string, args ...any) {
	c.findings.add(SeverityWarning, path, reason, format, args...)
}

func keyPath(path, key string) string { return path + "[" + label(key) + "]" }

func indexPath(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

type number interface{ ~int32 | ~uint32 | ~int64 }

func atLeast[N number](c *checker, path string, value, least N) {
	if value < least {
		c.fail(path, ReasonOutOfRange, "is %v; use %v or more", value, least)
	}
}

func between[N number](c *checker, path string, value, least, most N) {
	if value < least || value > most {
		c.fail(path, ReasonOutOfRange, "is %v; use a value from %v to %v", value, least, most)
	}
}

// oneOf reports whether the value is among those allowed, and fails if not.
func (c *checker) oneOf(path, value string, allowed ...string) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	c.fail(path, ReasonInvalidValue, "%s is not one of %s%s",
		text.Quote(value), strings.Join(allowed, ", "), text.DidYouMean(value, slices.Values(allowed)))
	return false
}

// needsGate fails if a setting is used while its gate is off.
func (c *checker) needsGate(path string, used bool, gate string) {
	if used && !c.gates.Enabled(gate) {
		c.fail(path, ReasonGateOff, "needs feature gate %s, which is off; turn it on, or remove the setting", gate)
	}
}

// unique fails for each item that an earlier one equals.
func unique[T comparable](c *checker, path string, items []T) {
	seen := make(map[T]bool, len(items))
	for i, item := range items {
		if seen[item] {
			c.fail(indexPath(path, i), ReasonConflict, "repeats an earlier item; remove it")
		}
		seen[item] = true
	}
}

// checkGates reports each bad gate once, however many layers have it.
func (c *checker) checkGates(where string) {
	if c.reportedGates == nil {
		c.reportedGates = map[string]bool{}
	}
	var joined interface{ Unwrap() []error }
	if errors.As(c.gates.Validate(), &joined) {
		for _, err := range joined.Unwrap() {
			var bad *release.GateError
			if errors.As(err, &bad) && !c.reportedGates[bad.Message] {
				c.reportedGates[bad.Message] = true
				c.fail(keyPath("featureGates", bad.Gate), Reason(bad.Reason), "%s%s", where, bad.Message)
			}
		}
	}
	if c.version.IsKnown() {
		return
	}
	for name := range c.overrides {
		if _, known := release.LookupGate(c.version, name); !known {
			c.warn(keyPath("featureGates", name), ReasonUnknownGate,
				"is not a gate in %s; check that %s has it, or the kubelet will not start", c.version.Nearest(), c.version)
		}
	}
}
