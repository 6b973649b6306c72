//go:build linux

package cli_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/fixture"
)

// firstRelease is the commit whose preflight is the peer.
const firstRelease = "36d048b"

func writeDump(b *testing.B, nodes int, format string) (name string, megabytes float64) {
	b.Helper()
	file, err := os.Create(filepath.Join(b.TempDir(), "dump."+format))
	require.NoError(b, err)
	require.NoError(b, fixture.WriteDump(file, nodes, format == "yaml"))
	size, err := file.Seek(0, io.SeekCurrent)
	require.NoError(b, errors.Join(err, file.Close()))
	return file.Name(), float64(size) / 1e6
}

func build(b *testing.B, script string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "program")
	shell := exec.CommandContext(b.Context(), "sh", "-ec", script, "sh", program, b.TempDir())
	shell.Dir = "../.."
	output, err := shell.CombinedOutput()
	require.NoError(b, err, "%s", output)
	return program
}

// measure returns the seconds and the peak megabytes that a program takes.
func measure(b *testing.B, program string, args ...string) (seconds, megabytes float64) {
	b.Helper()
	command, start := exec.CommandContext(b.Context(), program, args...), time.Now()
	_ = command.Run() // The dump has errors.
	require.Contains(b, []int{0, 1}, command.ProcessState.ExitCode())
	return time.Since(start).Seconds(), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

const buildNodefit = `go build -o "$1" ./cmd/nodefit`

// BenchmarkCheckAgainstTheFirstPreflight needs the git history.
func BenchmarkCheckAgainstTheFirstPreflight(b *testing.B) {
	ours, peer := build(b, buildNodefit), build(b, `git archive `+firstRelease+` | tar -x -C "$2"; go -C "$2" build -o "$1" ./examples/preflight`)
	dump, size := writeDump(b, 318, "json")
	var ourTime, peerTime float64
	for b.Loop() {
		seconds, _ := measure(b, ours, "check", "--release=1.37", dump)
		ourTime += seconds
		seconds, _ = measure(b, peer, "--release=1.37", dump)
		peerTime += seconds
	}
	b.ReportMetric(size, "MB-dump")
	b.ReportMetric(ourTime/float64(b.N), "s")
	b.ReportMetric(peerTime/ourTime, "times-as-fast")
}

func BenchmarkCheckOfLargeDumps(b *testing.B) {
	program := build(b, buildNodefit)
	for _, format := range []string{"json", "yaml"} {
		for _, nodes := range []int{260, 1000, 5000} {
			b.Run(fmt.Sprint(format, "/", nodes*fixture.PodsPerNode, "-pods"), func(b *testing.B) {
				dump, size := writeDump(b, nodes, format)
				for b.Loop() {
					_, peak := measure(b, program, "check", "--release=1.37", dump)
					b.ReportMetric(peak, "MB-peak")
				}
				b.ReportMetric(size, "MB-dump")
			})
		}
	}
}
