package decode

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/text"
)

// apimachinery's arithmetic takes minutes on a quantity like 1e-999999999, so the number's size is limited.
const maxDigits = 100

var (
	tooManyDigits    = regexp.MustCompile(fmt.Sprintf(`^[+-]*[\d.]{%d}`, maxDigits+1))
	exponentBeyond99 = regexp.MustCompile(`^[+-]*[\d.]*[eE][+0-]*[1-9]\d{2,}$`)
)

// Quantity parses a quantity that is small enough to compute with.
func Quantity(written string) (resource.Quantity, error) {
	if isExcessive(written) {
		return resource.Quantity{}, fmt.Errorf("quantity %s has more than %d digits or an exponent beyond 99", text.Quote(written), maxDigits)
	}
	parsed, err := resource.ParseQuantity(written)
	if err != nil {
		return parsed, fmt.Errorf("%s is not a quantity such as 500m, 2 or 512Mi", text.Quote(written))
	}
	return parsed, nil
}

// isExcessive runs for every quantity that is read, so it tries a pattern only if that could match.
func isExcessive(written string) bool {
	written = strings.TrimSpace(written)
	return len(written) > maxDigits && tooManyDigits.MatchString(written) || strings.ContainsAny(written, "eE") && exponentBeyond99.MatchString(written)
}
