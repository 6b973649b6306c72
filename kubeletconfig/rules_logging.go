package kubeletconfig

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// loggingRules cover the kubelet's logs, traces and metrics, and containers' logs.
var loggingRules = []rule{
	{id: "Logging", why: "The kubelet sets up its own logging first, and exits if those settings are invalid.", check: (*checker).ownLogs},
	{id: "PodLogsDir", why: "The container runtime and log collectors use podLogsDir exactly as it is written, so it must be a plain absolute path.", check: (*checker).podLogsDir},
	{id: "ContainerLogs", why: "Container log rotation needs a valid size, at least two files, at least one worker, and a long enough interval.", check: func(c *checker) {
		atLeast(c, "containerLogMaxFiles", *c.ContainerLogMaxFiles, 2)
		atLeast(c, "containerLogMaxWorkers", *c.ContainerLogMaxWorkers, 1)
		atLeast(c, "containerLogMonitorInterval", c.ContainerLogMonitorInterval.Duration, 3*time.Second)
		size, err := decode.Quantity(c.ContainerLogMaxSize)
		if _, whole := size.AsInt64(); err != nil || !whole {
			c.fail("containerLogMaxSize", ReasonInvalidValue, "is %s", text.Quote(c.ContainerLogMaxSize)).
				remedy("write a size without a fraction, such as 10Mi")
		}
	}},
	{id: "SystemLogQuery", why: "Queries of the node's logs are served by the system log handler.", check: func(c *checker) {
		c.needsGate("enableSystemLogQuery", *c.EnableSystemLogQuery, "NodeLogQuery")
		if *c.EnableSystemLogQuery && !*c.EnableSystemLogHandler {
			c.fail("enableSystemLogQuery", ReasonConflict, "needs enableSystemLogHandler").remedy("set enableSystemLogHandler to true")
		}
	}},
	{id: "HiddenMetrics", why: "Only the metrics of the previous minor release can be shown again after they were hidden.", check: func(c *checker) {
		if c.ShowHiddenMetricsForVersion != "" {
			previous := fmt.Sprintf("%d.%d", c.version.Major(), c.version.Minor()-1)
			if c.ShowHiddenMetricsForVersion != previous {
				c.fail("showHiddenMetricsForVersion", ReasonInvalidValue, "is %s", text.Quote(c.ShowHiddenMetricsForVersion)).
					remedy("write the previous release, %q, or remove the setting", previous)
			}
		}
	}},
	{id: "Tracing", why: "Traces are sent to a gRPC endpoint, and their sampling rate is a number of spans per million (KEP-2831).", check: func(c *checker) {
		if c.Tracing == nil {
			return
		}
		c.needsGate("tracing", true, "KubeletTracing")
		if rate := c.Tracing.SamplingRatePerMillion; rate != nil {
			between(c, "tracing.samplingRatePerMillion", *rate, 0, 1_000_000)
		}
		if endpoint := c.Tracing.Endpoint; endpoint != nil && !isGRPCTarget(*endpoint) {
			c.fail("tracing.endpoint", ReasonInvalidValue, "is %s", text.Quote(*endpoint)).
				remedy("write host:port, or a dns, unix or unix-abstract URL")
		}
	}},
}

func isGRPCTarget(endpoint string) bool {
	if !strings.Contains(endpoint, "//") {
		endpoint = "dns://" + endpoint
	}
	parsed, err := url.Parse(endpoint)
	return err == nil && slices.Contains([]string{"dns", "unix", "unix-abstract"}, parsed.Scheme)
}

func (c *checker) ownLogs() {
	logging := &c.Logging
	c.oneOf("logging.format", logging.Format, "text", "json")
	c.needsGate("logging.format", logging.Format == "json", "LoggingBetaOptions")
	atLeast(c, "logging.flushFrequency", logging.FlushFrequency.Duration, time.Nanosecond)
	between(c, "logging.verbosity", logging.Verbosity, 0, math.MaxInt32)
	if len(logging.VModule) > 0 && logging.Format != "text" {
		c.fail("logging.vmodule", ReasonConflict, "works only with the log format text").remedy("remove it, or change logging.format")
	}
	for i, module := range logging.VModule {
		at := indexPath("logging.vmodule", i)
		between(c, at+".verbosity", module.Verbosity, 0, math.MaxInt32)
		if module.FilePattern == "" || strings.ContainsAny(module.FilePattern, "=,") {
			c.fail(at+".filePattern", ReasonInvalidValue, "is %s", text.Quote(module.FilePattern)).
				remedy("write a pattern such as kubelet*, without = or a comma")
		}
	}
	for at, streams := range map[string]LogStreams{"logging.options.text": logging.Options.Text, "logging.options.json": logging.Options.JSON} {
		c.needsGate(at+".splitStream", streams.SplitStream, "LoggingAlphaOptions")
		c.needsGate(at+".infoBufferSize", !streams.InfoBufferSize.IsZero(), "LoggingAlphaOptions")
	}
}

// windowsVolume matches a drive, or the server and share of a UNC path.
var windowsVolume = regexp.MustCompile(`^(?:[[:alpha:]]:|\\\\[^\\]+\\[^\\]+)`)

func (c *checker) podLogsDir() {
	dir := c.PodLogsDir
	if c.host.windows {
		dir = strings.ReplaceAll(windowsVolume.ReplaceAllString(dir, ""), `\`, "/")
		dir = cmp.Or(dir, "/")
	}
	// The kubelet resolves a relative path against the main file's directory, but not in a drop-in.
	if !path.IsAbs(dir) && c.sourceOf("podLogsDir").Kind == SourceFile {
		dir = path.Join("/", dir)
	}
	if !path.IsAbs(dir) || dir != path.Clean(dir) || strings.ContainsFunc(dir, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.fail("podLogsDir", ReasonInvalidValue, "is %s", text.Quote(c.PodLogsDir)).
			remedy("write an absolute ASCII path without ., .. or a doubled or final slash")
	}
}
