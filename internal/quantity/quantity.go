// Package quantity classifies resource names, and parses quantities within
// limits. apimachinery's own arithmetic takes minutes on a value like 1e-999999999.
package quantity

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/text"
)

const (
	maxDigits         = 100
	maxExponentDigits = 2
)

// Parse reads a quantity that is not [Excessive].
func Parse(s string) (resource.Quantity, error) {
	if Excessive(s) {
		return resource.Quantity{}, fmt.Errorf("quantity %s has more than %d digits or an exponent beyond 99", text.Quote(s), maxDigits)
	}
	q, err := resource.ParseQuantity(s)
	if err != nil {
		return q, fmt.Errorf("%s is not a quantity such as 500m, 2 or 512Mi", text.Quote(s))
	}
	return q, nil
}

// Excessive reports whether s begins like a number and has too many digits or
// too large an exponent to compute with.
func Excessive(s string) bool {
	s = strings.TrimLeft(strings.TrimSpace(s), "+-")
	suffix := strings.TrimLeft(s, "0123456789.")
	if len(s)-len(suffix) > maxDigits {
		return true
	}
	if suffix == "" || suffix[0] != 'e' && suffix[0] != 'E' {
		return false
	}
	exponent := strings.TrimLeft(suffix[1:], "+-0")
	return len(exponent) > maxExponentDigits && strings.Trim(exponent, "0123456789") == ""
}
