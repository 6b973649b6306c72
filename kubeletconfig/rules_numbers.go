package kubeletconfig

import "time"

// numberRules bound the rates and counts that belong to no larger subject.
var numberRules = []rule{
	{id: "Ranges", why: "A rate, count or period outside its range has no meaning.", check: func(c *checker) {
		for path, value := range map[string]int32{
			"eventBurst": c.EventBurst, "eventRecordQPS": *c.EventRecordQPS,
			"kubeAPIBurst": c.KubeAPIBurst, "kubeAPIQPS": *c.KubeAPIQPS,
			"registryBurst": c.RegistryBurst, "registryPullQPS": *c.RegistryPullQPS,
			"maxPods": c.MaxPods, "podsPerCore": c.PodsPerCore,
		} {
			atLeast(c, path, value, 0)
		}
		atLeast(c, "maxOpenFiles", c.MaxOpenFiles, 0)
		atLeast(c, "nodeLeaseDurationSeconds", c.NodeLeaseDurationSeconds, 1)
		atLeast(c, "nodeStatusMaxImages", *c.NodeStatusMaxImages, -1)
		atLeast(c, "syncFrequency", c.SyncFrequency.Duration, time.Nanosecond)
		between(c, "oomScoreAdj", *c.OOMScoreAdj, -1000, 1000)
		between(c, "iptablesDropBit", *c.IPTablesDropBit, 0, 31)
		between(c, "iptablesMasqueradeBit", *c.IPTablesMasqueradeBit, 0, 31)
	}},
	{id: "APIBurst", why: "A client with a rate limit and no burst could send nothing.", check: func(c *checker) {
		if c.KubeAPIBurst == 0 && *c.KubeAPIQPS > 0 {
			c.fail("kubeAPIBurst", ReasonConflict, "is 0 while kubeAPIQPS limits the rate").remedy("use 1 or more")
		}
	}},
	{id: "RuntimeTimeout", why: "With a negative timeout, the kubelet's first call to the container runtime fails.", check: func(c *checker) {
		atLeast(c, "runtimeRequestTimeout", c.RuntimeRequestTimeout.Duration, time.Nanosecond)
	}},
	{id: "StaticPodPolling", why: "The timer that polls the static pods panics without a positive period.", check: func(c *checker) {
		if c.StaticPodPath != "" {
			atLeast(c, "fileCheckFrequency", c.FileCheckFrequency.Duration, time.Nanosecond)
		}
	}},
}
