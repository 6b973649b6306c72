package features

import (
	"encoding/json"
	"errors"

	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// storedConfiguration is a [NodeConfiguration] with gates of a type that JSON can hold.
type storedConfiguration struct {
	Version      release.Version
	FeatureGates *release.FeatureGates
	StaticConfig StaticConfiguration
	Runtime      map[Capability]bool
}

// MarshalJSON writes the configuration with its feature gates. Gates of the caller's own
// type are asked about each of Kubernetes' gates, and stored as overrides of the
// release's defaults. Other names cannot be listed, so give those through [release.Gates].
func (c NodeConfiguration) MarshalJSON() ([]byte, error) {
	stored := storedConfiguration{Version: c.Version, StaticConfig: c.StaticConfig, Runtime: c.Runtime}
	switch given := c.FeatureGates.(type) {
	case nil:
	case release.FeatureGates:
		stored.FeatureGates = &given
	case *release.FeatureGates:
		stored.FeatureGates = given
	default:
		stored.FeatureGates = ptr.To(releases.SnapshotGates(c.Version, given))
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *NodeConfiguration) UnmarshalJSON(data []byte) error {
	stored := storedConfiguration{Version: c.Version, StaticConfig: c.StaticConfig, Runtime: c.Runtime}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	c.Version, c.StaticConfig, c.Runtime = stored.Version, stored.StaticConfig, stored.Runtime
	switch read := stored.FeatureGates; {
	case read == nil:
	case !read.Version().IsValid() && c.Version.IsValid():
		return errors.New("the node configuration's FeatureGates name no release, so they are not known; store it again, or use null for the defaults")
	default:
		c.FeatureGates = *read
	}
	return nil
}
