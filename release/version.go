// Package release names Kubernetes releases and knows each one's feature gates.
//
// Behaviour in nodefit depends only on the minor version, so a [Version] has no patch level. [Known] lists the
// releases whose rules and feature gates nodefit has. For an older or a newer release it applies those of the
// oldest or the newest known one; [Version.IsKnown] and
// [Version.Nearest] tell when that happens. Only [KubeletGates] reaches further
// back, to the oldest kubelet that [CheckSkew] allows beside a known release.
package release

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/nodefit/nodefit/internal/text"
)

// Version is a Kubernetes minor release, such as 1.37. Versions are
// comparable with ==. The zero value is invalid, and sorts before all others.
type Version struct{ numbers }

// numbers has exported fields because apimachinery's equality.Semantic panics on
// any other. The methods of the same names hide them from users of Version.
type numbers struct{ Major, Minor uint16 }

// rank orders versions with one comparison.
func (v Version) rank() uint32 { return uint32(v.numbers.Major)<<16 | uint32(v.numbers.Minor) }

const maxVersionLength = 256

// Parse reads a version as Kubernetes and its vendors print it: 1.37,
// v1.36.2-eks-abc123, v1.35.1+k3s1, v1.38.0-rc.0 or 1.36+. The patch level
// and any suffix are dropped, and never move a version into another minor.
func Parse(s string) (Version, error) {
	v, err := parse(strings.TrimSpace(s))
	if err != nil {
		return Version{}, fmt.Errorf("%s is not a Kubernetes version such as 1.37 or v1.37.2: %w", text.Quote(s), err)
	}
	return v, nil
}

func parse(s string) (Version, error) {
	if len(s) > maxVersionLength {
		return Version{}, errors.New("it is too long")
	}
	// Vendors' suffixes are not always valid semver, and they never matter.
	if suffix := strings.IndexAny(s, "-+"); suffix >= 0 {
		s = s[:suffix]
	}
	parsed, err := semver.NewVersion(s)
	switch {
	case err != nil:
		return Version{}, err
	case !strings.Contains(s, "."):
		return Version{}, errors.New("it has no minor version")
	case parsed.Major() == 0 || parsed.Major() > math.MaxUint16 || parsed.Minor() > math.MaxUint16:
		return Version{}, errors.New("it is out of range")
	}
	return Version{numbers{uint16(parsed.Major()), uint16(parsed.Minor())}}, nil
}

// MustParse is [Parse] for constants. It panics where Parse fails.
func MustParse(s string) Version {
	v, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return v
}

// Known returns the releases whose rules and feature gates nodefit has, oldest first.
func Known() []Version {
	var known []Version
	for _, t := range tables[oldestKnownIndex:] {
		known = append(known, t.version)
	}
	return known
}

// Latest returns the newest of [Known].
func Latest() Version { return tables[len(tables)-1].version }

// IsValid reports whether v is not the zero value.
func (v Version) IsValid() bool { return v.rank() != 0 }

// IsKnown reports whether v is one of [Known].
func (v Version) IsKnown() bool { return v.Nearest() == v }

// Nearest returns the known release whose rules are applied for v: v itself, or
// else the oldest or the latest one.
func (v Version) Nearest() Version { return tables[tableIndex(v)].version }

// Major returns 1 for 1.37.
func (v Version) Major() int { return int(v.numbers.Major) }

// Minor returns 37 for 1.37.
func (v Version) Minor() int { return int(v.numbers.Minor) }

// Compare returns -1, 0 or +1 as v is older than, equal to or newer than other.
func (v Version) Compare(other Version) int { return cmp.Compare(v.rank(), other.rank()) }

// Equal is ==, for libraries such as go-cmp that look for this method.
func (v Version) Equal(other Version) bool { return v == other }

// AtLeast reports whether v is other or newer.
func (v Version) AtLeast(other Version) bool { return v.rank() >= other.rank() }

// Within reports whether v lies from first to last, inclusive. A zero bound
// is no bound.
func (v Version) Within(first, last Version) bool {
	return v.rank() >= first.rank() && (last.rank() == 0 || v.rank() <= last.rank())
}

// String returns a form like "1.37", or "invalid" for the zero value.
func (v Version) String() string {
	if !v.IsValid() {
		return "invalid"
	}
	return fmt.Sprintf("%d.%d", v.Major(), v.Minor())
}

// MarshalText writes a form like "1.37", or nothing for the zero value.
func (v Version) MarshalText() ([]byte, error) {
	if !v.IsValid() {
		return []byte{}, nil
	}
	return []byte(v.String()), nil
}

// UnmarshalText reads what [Parse] reads. Empty text gives the zero value.
func (v *Version) UnmarshalText(data []byte) (err error) {
	if len(data) == 0 {
		*v = Version{}
		return nil
	}
	*v, err = Parse(string(data))
	return err
}
