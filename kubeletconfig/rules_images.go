package kubeletconfig

import (
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
)

const (
	pullVerificationGate = "KubeletEnsureSecretPulledImages"
	pullPolicyPath       = "imagePullCredentialsVerificationPolicy"
	allowlistPath        = "preloadedImagesVerificationAllowlist"
	allowlistPolicy      = "NeverVerifyAllowlistedImages"
)

// imageRules cover pulling and collecting images.
var imageRules = []rule{
	{id: "ImageGCThresholds", why: "Image garbage collection starts when disk usage reaches the high threshold, and stops at the low one.", check: func(c *checker) {
		high, low := *c.ImageGCHighThresholdPercent, *c.ImageGCLowThresholdPercent
		between(c, "imageGCHighThresholdPercent", high, 0, 100)
		between(c, "imageGCLowThresholdPercent", low, 0, 100)
		if low >= high {
			c.fail("imageGCLowThresholdPercent", ReasonConflict, "is %d", low).
				remedy("keep it below imageGCHighThresholdPercent, which is %d", high).
				given("imageGCHighThresholdPercent")
		}
	}},
	{id: "ImageMinimumAge", why: "The minimum age at which an unused image is removed cannot be negative.", since: releases.V136, check: func(c *checker) { atLeast(c, "imageMinimumGCAge", c.ImageMinimumGCAge.Duration, 0) }},
	{id: "ImageMaximumAge", why: "The age at which an unused image must be removed has to be above the age at which it may be removed (KEP-4210).", check: func(c *checker) {
		oldest, youngest := c.ImageMaximumGCAge.Duration, c.ImageMinimumGCAge.Duration
		atLeast(c, "imageMaximumGCAge", oldest, 0)
		c.needsGate("imageMaximumGCAge", oldest != 0, "ImageMaximumGCAge")
		if oldest > 0 && oldest <= youngest {
			c.fail("imageMaximumGCAge", ReasonConflict, "is %v", oldest).remedy("keep it above imageMinimumGCAge, which is %v", youngest).
				given("imageMinimumGCAge")
		}
	}},
	{id: "ParallelImagePulls", why: "Pulls are either serial, or parallel up to a limit of at least one.", check: func(c *checker) {
		if parallel := c.MaxParallelImagePulls; parallel != nil {
			atLeast(c, "maxParallelImagePulls", *parallel, 1)
			if *parallel > 1 && *c.SerializeImagePulls {
				c.fail("maxParallelImagePulls", ReasonConflict, "is %d, while serializeImagePulls allows only one pull at a time", *parallel).
					remedy("set serializeImagePulls to false")
			}
		}
	}},
	{id: "ImagePullVerification", why: "The policy decides which pods may use an image that is already on the node, and the kubelet knows only some policies (KEP-2535).", since: releases.V133, check: func(c *checker) {
		policy, hasAllowlist := c.ImagePullCredentialsVerificationPolicy, len(c.PreloadedImagesVerificationAllowlist) > 0
		c.needsGate(pullPolicyPath, policy != "", pullVerificationGate)
		c.needsGate(allowlistPath, hasAllowlist, pullVerificationGate)
		if policy == "" && c.gates.Enabled(pullVerificationGate) {
			c.lacksGatedDefault(pullPolicyPath, pullVerificationGate)
		} else if policy != "" {
			c.oneOf(pullPolicyPath, policy, "NeverVerify", "NeverVerifyPreloadedImages", allowlistPolicy, "AlwaysVerify")
		}
		if hasAllowlist && policy != allowlistPolicy {
			c.fail(allowlistPath, ReasonConflict, "has no effect with the present imagePullCredentialsVerificationPolicy").remedy("set %s to %s", pullPolicyPath, allowlistPolicy).
				given(pullPolicyPath)
		}
	}},
	{id: "ImageAllowlist", why: "The kubelet matches these patterns against image names without tags.", since: releases.V133, check: (*checker).allowlist},
}

func (c *checker) allowlist() {
	example, isName := "a name such as registry.example/team/app", isImageName
	if !c.nearest.AtLeast(releases.V136) {
		example, isName = "a full name such as docker.io/library/nginx", isFullImageName
	}
	for i, pattern := range c.PreloadedImagesVerificationAllowlist {
		prefix, isWildcard := strings.CutSuffix(pattern, "/*")
		if isWildcard && prefix != "" && !strings.Contains(prefix, "*") && pattern == strings.TrimSpace(pattern) || isName(pattern) {
			continue
		}
		c.fail(indexPath(allowlistPath, i), ReasonInvalidValue, "is %s, which is not an image pattern", text.Quote(pattern)).
			remedy("write %s, without a tag or digest, or a prefix that ends in /*", example)
	}
}

// The grammar of the OCI distribution specification, and of a host with a port.
var (
	repositoryPath = regexp.MustCompile(`^[a-z0-9]+(?:(?:[./]|__?|-+)[a-z0-9]+)*$`)
	registryHost   = regexp.MustCompile(`^(?:[[:alnum:]]+(?:(?:\.|-+)[[:alnum:]]+)*|\[[[:xdigit:]:]+\])(?::\d+)?$`)
)

func isImageName(name string) bool {
	const maxPathLength = 255
	if registry, rest, found := strings.Cut(name, "/"); found && registryHost.MatchString(registry) {
		name = rest
	}
	return len(name) <= maxPathLength && repositoryPath.MatchString(name)
}

// isFullImageName reports whether a name leaves nothing for Docker Hub's conventions to add.
func isFullImageName(name string) bool {
	registry, rest, found := strings.Cut(name, "/")
	switch {
	case !found || !isImageName(name) || registry == "index.docker.io":
		return false
	case registry == "docker.io":
		return strings.Contains(rest, "/")
	default:
		return registry == "localhost" || strings.ContainsAny(registry, ".:") || registry != strings.ToLower(registry)
	}
}
