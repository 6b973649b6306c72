package kubeletconfig

import (
	"fmt"
	"maps"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/release"
)

// Validate returns every problem that a kubelet of release v would have with
// the configuration. An error means that it would not start.
//
// If v is older or newer than all of [Releases], the rules of the oldest or the newest one are applied, and a
// warning says so. An unknown gate or flag is then only a warning too, since v may have it.
func (c *Config) Validate(v release.Version, opts ...Option) Findings {
	_, findings := c.check(v, opts)
	return findings
}

// Effective returns the values that a kubelet of release v would run with,
// defaults, drop-ins and flags applied. Relative paths stay relative. It fails if
// that kubelet would not start.
func (c *Config) Effective(v release.Version, opts ...Option) (*Settings, error) {
	checked, err := c.started(v, opts)
	if err != nil {
		return nil, err
	}
	return &checked.Settings, nil
}

// NodeConfiguration returns what feature discovery needs to know of a kubelet
// of release v with this configuration. It fails if that kubelet would not start.
func (c *Config) NodeConfiguration(v release.Version, opts ...Option) (features.NodeConfiguration, error) {
	checked, err := c.started(v, opts)
	if err != nil {
		return features.NodeConfiguration{}, err
	}
	return checked.nodeConfiguration(), nil
}

func (r *resolved) nodeConfiguration() features.NodeConfiguration {
	return features.NodeConfiguration{
		Version:      r.version,
		FeatureGates: r.gates,
		StaticConfig: features.StaticConfiguration{CPUManagerPolicy: r.CPUManagerPolicy},
		Runtime:      maps.Clone(r.host.runtime),
	}
}

func (c *Config) started(v release.Version, opts []Option) (*resolved, error) {
	settings, findings := c.check(v, opts)
	if err := wouldNotStart(v, findings); err != nil {
		return nil, err
	}
	return settings, nil
}

func wouldNotStart(v release.Version, findings Findings) error {
	if err := findings.Err(); err != nil {
		return fmt.Errorf("kubelet %s would not start: %w", v, err)
	}
	return nil
}

func (c *Config) check(v release.Version, opts []Option) (*resolved, Findings) {
	c = c.clone()
	found := &c.notes
	if !v.IsValid() {
		zero := found.under(ruleRelease).fail("", ReasonUnknownRelease, "no Kubernetes version was given").remedy("use release.Parse or release.Latest")
		return nil, Findings{zero.finished()}
	}
	if nearest := nearestRelease(v); nearest != v {
		found.under(ruleRelease).warn("", ReasonUnknownRelease, "nodefit does not know kubelet %s, so it applied the rules of kubelet %s", v, nearest).
			remedy("read the release notes for what changed between those versions, or upgrade nodefit")
	}
	run := &checker{resolve(c, v, newHost(opts), found), found}
	for _, r := range rules {
		if r.check != nil && run.nearest.AtLeast(r.since) {
			found.under(r.id)
			r.check(run)
		}
	}
	return run.resolved, found.findings(run.resolved)
}
