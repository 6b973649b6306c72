package main

import (
	"log"
	"os"
	"strings"
)

func Example() {
	if err := tabulate(strings.NewReader(`BenchmarkSum/n=1/nodefit-2 9 100 ns/op 0 B/op 0 allocs/op
BenchmarkSum/n=1/peer-2 9 900 ns/op 8 B/op 1 allocs/op
BenchmarkSum/n=1/peer-2 9 1234 ns/op 8 B/op 1 allocs/op
BenchmarkSum/n=1/peer-2 9 5000 ns/op 8 B/op 1 allocs/op`), os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// | operation | nodefit | peer | ratio | allocations, ours / peer's |
	// | --- | --- | --- | --- | --- |
	// | Sum n=1 | 100ns | 1.23µs | 12.3× | 0 / 1 |
}
