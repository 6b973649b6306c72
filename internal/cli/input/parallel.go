package input

import (
	"iter"
	"runtime"
)

// maxWorkers bounds the memory that parsing takes on a machine with many cores.
const maxWorkers = 8

// InOrder runs work on several goroutines, and yields the results in the order
// of the jobs. Only a few jobs are under way at a time. jobs runs on a goroutine of its own.
func InOrder[Job, Result any](jobs iter.Seq[Job], work func(Job) Result) iter.Seq[Result] {
	type task struct {
		job    Job
		result chan Result
	}
	return func(yield func(Result) bool) {
		workers := min(runtime.GOMAXPROCS(0), maxWorkers)
		toDo, toYield, stopped := make(chan task, 32*workers), make(chan task, 32*workers), make(chan struct{})
		defer close(stopped)
		go func() {
			defer close(toDo)
			defer close(toYield)
			for job := range jobs {
				next := task{job, make(chan Result, 1)}
				select {
				case toYield <- next:
					toDo <- next
				case <-stopped:
					return
				}
			}
		}()
		for range workers {
			go func() {
				for next := range toDo {
					next.result <- work(next.job)
				}
			}()
		}
		for next := range toYield {
			if !yield(<-next.result) {
				return
			}
		}
	}
}
