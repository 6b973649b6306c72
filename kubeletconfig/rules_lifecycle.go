package kubeletconfig

import (
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodefit/nodefit/internal/text"
)

// MaxCrashLoopThreshold is the largest value of the historical field
// crashLoopThreshold. Today's kubelets ignore that field. A value from 0 to
// this gets a warning that says so, and any other is an error.
const MaxCrashLoopThreshold = 10

const (
	crashLoopThresholdKey = "crashLoopThreshold"
	crashLoopGate         = "KubeletCrashLoopBackOffMax"
)

// lifecycleRules cover registering the node, restarting containers and shutting down.
var lifecycleRules = []rule{
	{id: "RunOnce", why: "The mode that ran static pods once and exited is gone.", check: func(c *checker) {
		if c.RunOnce {
			c.fail("runOnce", ReasonInvalidValue, "is no longer supported").remedy("remove it")
		}
	}},
	{id: "Taints", why: "The API server would refuse a Node with a malformed taint.", check: (*checker).taints},
	{id: "CrashLoopBackOff", why: "The longest back-off between container restarts must be from one second to five minutes (KEP-4603).", check: func(c *checker) {
		const path = "crashLoopBackOff.maxContainerRestartPeriod"
		if period := c.CrashLoopBackOff.MaxContainerRestartPeriod; period != nil {
			c.needsGate(path, true, crashLoopGate)
			between(c, path, period.Truncate(time.Millisecond), time.Second, 5*time.Minute)
		} else if c.gates.Enabled(crashLoopGate) {
			c.lacksGatedDefault(path, crashLoopGate)
		}
	}},
	{id: "CrashLoopThreshold", why: "No kubelet reads this historical field, so it would silently do nothing.", check: func(c *checker) {
		if c.crashLoopThreshold == nil {
			return
		}
		number, _ := c.crashLoopThreshold.(json.Number)
		switch threshold, err := number.Int64(); {
		case err != nil:
			c.fail(crashLoopThresholdKey, ReasonWrongType, "is %s", describeValue(c.crashLoopThreshold)).
				remedy("remove it, or write a whole number from 0 to %d", MaxCrashLoopThreshold)
		case threshold < 0 || threshold > MaxCrashLoopThreshold:
			between(c, crashLoopThresholdKey, threshold, 0, MaxCrashLoopThreshold)
		default:
			c.warn(crashLoopThresholdKey, ReasonIgnored, "is ignored by today's kubelets").remedy("remove it, and see crashLoopBackOff")
		}
	}},
	{id: "GracefulShutdown", why: "Graceful node shutdown divides its time either between regular and critical pods (KEP-2000) or by pod priority (KEP-2712), and not both.", check: func(c *checker) {
		total, critical := c.ShutdownGracePeriod.Duration, c.ShutdownGracePeriodCriticalPods.Duration
		byPriority := len(c.ShutdownGracePeriodByPodPriority) > 0
		c.gracePeriod("shutdownGracePeriod", total)
		c.gracePeriod("shutdownGracePeriodCriticalPods", critical)
		if critical > total && c.gates.Enabled("GracefulNodeShutdown") {
			c.fail("shutdownGracePeriodCriticalPods", ReasonConflict, "is %v, but it is a part of shutdownGracePeriod, which is only %v", critical, total).
				remedy("raise shutdownGracePeriod, or lower shutdownGracePeriodCriticalPods").
				given("shutdownGracePeriod")
		}
		c.needsGate("shutdownGracePeriodByPodPriority", byPriority, "GracefulNodeShutdownBasedOnPodPriority")
		if byPriority && max(total, critical) > 0 {
			c.fail("shutdownGracePeriodByPodPriority", ReasonConflict, "cannot be set together with shutdownGracePeriod or shutdownGracePeriodCriticalPods").
				remedy("remove either those two fields or shutdownGracePeriodByPodPriority")
		}
	}},
}

func (c *checker) gracePeriod(path string, period time.Duration) {
	c.needsGate(path, period > 0, "GracefulNodeShutdown")
	if period != 0 && c.gates.Enabled("GracefulNodeShutdown") {
		atLeast(c, path, period, time.Second)
	}
}

func (c *checker) taints() {
	for i, taint := range c.RegisterWithTaints {
		path := indexPath("registerWithTaints", i)
		if len(validation.IsQualifiedName(taint.Key)) > 0 {
			c.fail(path+".key", ReasonInvalidValue, "is %s", text.Quote(taint.Key)).
				remedy("write a key as for a label, such as example.com/gpu")
		}
		if len(validation.IsValidLabelValue(taint.Value)) > 0 {
			c.fail(path+".value", ReasonInvalidValue, "is %s", text.Quote(taint.Value)).
				remedy("write a value as for a label: up to 63 letters, digits and -_.")
		}
		if taint.Effect != "" {
			c.oneOf(path+".effect", string(taint.Effect), taintEffects...)
		}
		if taint.TimeAdded != nil {
			c.fail(path+".timeAdded", ReasonInvalidValue, "is set by Kubernetes, and may not be given here").remedy("remove it")
		}
	}
}
