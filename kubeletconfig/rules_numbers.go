package kubeletconfig

// numberRules bound the rates and counts that belong to no larger subject.
var numberRules = []rule{
	{check: func(c *checker) {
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
		atLeast(c, "syncFrequency", c.SyncFrequency.Duration, 0)
		between(c, "oomScoreAdj", *c.OOMScoreAdj, -1000, 1000)
		between(c, "iptablesDropBit", *c.IPTablesDropBit, 0, 31)
		between(c, "iptablesMasqueradeBit", *c.IPTablesMasqueradeBit, 0, 31)
	}},
}
