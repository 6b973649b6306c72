package kubeletconfig

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

// checker is what a rule is given: one kubelet's settings, and the report to add to.
type checker struct {
	*resolved
	*report
}

func keyPath(path, key string) string { return field.NewPath(path).Key(label(key)).String() }

func indexPath(path string, i int) string { return field.NewPath(path).Index(i).String() }

type number interface{ ~int32 | ~uint32 | ~int64 }

func atLeast[N number](c *checker, path string, value, least N) {
	if value < least {
		c.fail(path, ReasonOutOfRange, "is %v", value).remedy("use %v or more", least)
	}
}

func between[N number](c *checker, path string, value, least, most N) {
	if value < least || value > most {
		c.fail(path, ReasonOutOfRange, "is %v", value).remedy("use a value from %v to %v", least, most)
	}
}

// oneOf reports whether the value is among those allowed, and fails if not.
func (c *checker) oneOf(path, value string, allowed ...string) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	c.fail(path, ReasonInvalidValue, "is %s, which is not one of %s", text.Quote(value), strings.Join(allowed, ", ")).
		remedy("%s", text.Suggest(value, slices.Values(allowed), "use one of those values"))
	return false
}

// needsGate fails if a setting is used while its gate is off.
func (c *checker) needsGate(path string, used bool, gate string) {
	if used && !c.gates.Enabled(gate) {
		c.fail(path, ReasonGateOff, "needs feature gate %s, which is off", gate).remedy("turn it on, or remove the setting").
			given(c.switchable(gate)...)
	}
}

// unique fails for each item that an earlier one equals.
func unique[T comparable](c *checker, path string, items []T) {
	seen := make(map[T]bool, len(items))
	for i, item := range items {
		if seen[item] {
			c.fail(indexPath(path, i), ReasonConflict, "repeats an earlier item").remedy("remove it")
		}
		seen[item] = true
	}
}

// lacksGatedDefault fails for a field that got no default, because its gate was off when defaults were given.
func (c *checker) lacksGatedDefault(path, gate string) {
	c.fail(path, ReasonRequired, "has no value, since %s was turned on only after the defaults were filled in", gate).
		remedy("turn the gate on in the config file instead")
}
