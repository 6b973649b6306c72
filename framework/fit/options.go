package fit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// Options describe the control plane whose answers a [Cluster] gives. They may
// hold code, so compare or store them field by field.
type Options struct {
	// Release is the control plane's release. It is required. For one that is not among [release.Known], the rules
	// of [release.Version.Nearest] are applied.
	Release release.Version
	// Gates are the feature gates of the API server and the scheduler. Nil means
	// the release's defaults. They are read once, by [NewCluster].
	Gates release.FeatureGate
	// Framework has the declared features. Nil means [framework.Default].
	Framework *framework.Framework
	// IgnoredResources are never a reason to refuse a pod. An entry like
	// example.com/* stands for all the resources of that domain.
	IgnoredResources []corev1.ResourceName
	// Skip names built-in checks to leave out. [Checks] lists the names.
	Skip []string
	// Checks are the caller's own. They run after the built-in ones.
	Checks []Check
}

// settings is the options, checked and resolved. It is immutable.
type settings struct {
	rules
	release    release.Version
	framework  *framework.Framework
	accounting podutil.Accounting
	ignored    map[corev1.ResourceName]bool
	skipped    map[string]bool
	checks     []check
	// oneNodeOnly is true if the cluster's other nodes were left out, so that
	// rules about a whole zone cannot be decided.
	oneNodeOnly bool
}

func newSettings(opts Options) (*settings, error) {
	if !opts.Release.IsValid() {
		return nil, errors.New("fit.Options.Release is not set; use release.Parse or release.Latest")
	}
	resolved, err := rulesOf(opts.Release, opts.Gates)
	if err != nil {
		return nil, err
	}
	s := &settings{
		rules:      resolved,
		release:    opts.Release,
		framework:  opts.Framework,
		accounting: podutil.NewAccounting(opts.Release, opts.Gates),
		ignored:    setOf(opts.IgnoredResources),
		skipped:    setOf(opts.Skip),
	}
	if s.framework == nil {
		s.framework = framework.Default()
	}
	return s, s.chooseChecks(opts)
}

func (s *settings) chooseChecks(opts Options) error {
	taken := map[string]bool{}
	for _, builtin := range Checks() {
		taken[builtin.Name] = true
	}
	for _, name := range opts.Skip {
		if !taken[name] {
			return fmt.Errorf("fit.Options.Skip: there is no built-in check %s%s", text.Quote(name), text.DidYouMean(name, maps.Keys(taken)))
		}
	}
	s.checks = slices.DeleteFunc(slices.Clone(builtinChecks), func(c check) bool { return s.skipped[c.name] })
	for i, own := range opts.Checks {
		switch {
		case own.Name == "" || own.Prepare == nil:
			return fmt.Errorf("fit.Options.Checks[%d] needs a Name and a Prepare function", i)
		case taken[own.Name] && !s.skipped[own.Name]:
			return fmt.Errorf("fit.Options.Checks[%d]: the name %s is taken; choose another, or skip the built-in check", i, text.Quote(own.Name))
		}
		s.checks = append(s.checks, own.adapt())
		taken[own.Name] = true
	}
	return nil
}

func (s *settings) ignores(name corev1.ResourceName) bool {
	if len(s.ignored) == 0 {
		return false
	}
	domain, _, qualified := strings.Cut(string(name), "/")
	return s.ignored[name] || qualified && s.ignored[corev1.ResourceName(domain+"/*")]
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
