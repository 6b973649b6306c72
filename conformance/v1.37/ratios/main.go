// Command ratios turns the output of the benchmarks into a table of medians.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var resultLine = regexp.MustCompile(`^Benchmark(\S+)/(nodefit|peer)\S*\s+\d+\s+([\d.]+) ns/op.*\s(\d+) allocs/op`)

func main() {
	if err := tabulate(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func tabulate(in io.Reader, out io.Writer) error {
	type side struct{ operation, name string }
	var operations []string
	times, allocations := map[side][]float64{}, map[side]string{}
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		match := resultLine.FindStringSubmatch(lines.Text())
		if match == nil {
			fmt.Fprintln(os.Stderr, lines.Text())
			continue
		}
		nanos, err := strconv.ParseFloat(match[3], 64)
		if err != nil {
			return err
		}
		if !slices.Contains(operations, match[1]) {
			operations = append(operations, match[1])
		}
		s := side{match[1], match[2]}
		times[s], allocations[s] = append(times[s], nanos), match[4]
	}
	median := func(s side) float64 { return slices.Sorted(slices.Values(times[s]))[len(times[s])/2] }

	table := "| operation | nodefit | peer | ratio | allocations, ours / peer's |\n| --- | --- | --- | --- | --- |\n"
	for _, operation := range operations {
		ours, theirs := side{operation, "nodefit"}, side{operation, "peer"}
		cells := []string{strings.NewReplacer(",", ", ", "/", " ").Replace(operation), rounded(median(ours)), "", "", allocations[ours]}
		if len(times[theirs]) > 0 {
			cells[2], cells[3] = rounded(median(theirs)), fmt.Sprintf("%.1f×", median(theirs)/median(ours))
			cells[4] += " / " + allocations[theirs]
		}
		table += "| " + strings.Join(cells, " | ") + " |\n"
	}
	if _, err := io.WriteString(out, table); err != nil {
		return err
	}
	return lines.Err()
}

// rounded keeps three digits.
func rounded(nanos float64) string {
	unit := time.Duration(1)
	for time.Duration(nanos) >= 1000*unit {
		unit *= 10
	}
	return time.Duration(nanos).Round(unit).String()
}
