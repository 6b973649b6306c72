package kubeletconfig

import (
	"strconv"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/text"
)

var evictionSignals = []string{
	"memory.available", "allocatableMemory.available", "pid.available",
	"nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
	"containerfs.available", "containerfs.inodesFree",
}

// evictionRules cover thresholds and what follows when one is crossed.
var evictionRules = []rule{
	{id: "EvictionThresholds", why: "Each eviction threshold needs a known signal and a valid amount, and a soft threshold also needs a grace period.", check: func(c *checker) {
		c.eachSignal("evictionHard", c.EvictionHard, c.threshold)
		c.eachSignal("evictionSoft", c.EvictionSoft, c.threshold)
		for _, signal := range evictionSignals {
			level, soft := c.EvictionSoft[signal]
			if _, graced := c.EvictionSoftGracePeriod[signal]; soft && !graced && !turnsSignalOff(level) {
				c.fail(keyPath("evictionSoftGracePeriod", signal), ReasonRequired, "is missing").
					remedy("give every soft threshold a grace period, such as 1m30s")
			}
		}
	}},
	{id: "EvictionGracePeriods", why: "The eviction manager waits for the grace period before it acts on a soft threshold, so that must be a valid duration.", check: func(c *checker) {
		c.eachSignal("evictionSoftGracePeriod", c.EvictionSoftGracePeriod, func(path, period string) {
			if d, err := time.ParseDuration(period); err != nil || d < 0 {
				c.fail(path, ReasonInvalidValue, "is %s", text.Quote(period)).remedy("write a duration of zero or more, such as 1m30s")
			}
		})
	}},
	{id: "EvictionMinimumReclaim", why: "The eviction manager reclaims this amount beyond a threshold, so it must be a valid amount of a known signal.", check: func(c *checker) {
		c.eachSignal("evictionMinimumReclaim", c.EvictionMinimumReclaim, func(path, amount string) {
			if !strings.HasSuffix(amount, "%") {
				c.quantity(path, amount)
			} else if share, ok := percentage(amount); !ok || share <= 0 {
				c.fail(path, ReasonInvalidValue, "is %s", text.Quote(amount)).remedy("write a percentage above 0%%, or a quantity")
			}
		})
	}},
}

func (c *checker) eachSignal(field string, values map[string]string, check func(path, value string)) {
	for signal, value := range values {
		if path := keyPath(field, signal); c.oneOf(path, signal, evictionSignals...) {
			check(path, value)
		}
	}
}

func turnsSignalOff(level string) bool { return level == "0%" || level == "100%" }

func (c *checker) threshold(path, level string) {
	if strings.HasSuffix(level, "%") {
		if share, ok := percentage(level); !ok || share < 0 || share > 1 {
			c.fail(path, ReasonInvalidValue, "is %s", text.Quote(level)).remedy("write a percentage from 0%% to 100%%, or a quantity")
		}
	} else if q, ok := c.quantity(path, level); ok && q.IsZero() {
		c.fail(path, ReasonOutOfRange, "is zero").remedy("write 0%% to turn the signal off")
	}
}

// percentage works in 32 bits, so that it rounds as the kubelet does at the bounds.
func percentage(written string) (share float32, ok bool) {
	percent, err := strconv.ParseFloat(strings.TrimRight(written, "%"), 32)
	return float32(percent) / 100, err == nil
}
