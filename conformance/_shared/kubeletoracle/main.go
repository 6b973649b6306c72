// Command kubeletoracle answers for one release's kubelet, in JSON lines. It
// calls the steps of the kubelet's start that leave the host alone, and never
// starts one. It does not link nodefit, so that it also builds against releases
// whose k8s.io/api is too old for that.
//
// With the argument "facts" it prints the release's gates, fields and flags.
// Without one it reads a question from each line of its input.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime/debug"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
)

// question is a kubelet's files, flags and machine. Without files it has no --config.
type question struct {
	Files    []string            `json:"files"` // the main file, and then the drop-ins
	Args     []string            `json:"args"`
	CgroupV1 bool                `json:"cgroupV1"`
	Capacity corev1.ResourceList `json:"capacity"`
}

type answer struct {
	// Refusals are from the first step of the start that has any.
	Refusals []refusal `json:"refusals,omitempty"`
	// Settings has the top-level fields that differ from those of an empty file.
	Settings    object              `json:"settings,omitempty"`
	Gates       map[string]bool     `json:"gates,omitempty"` // those that differ from their defaults
	Labels      map[string]string   `json:"labels,omitempty"`
	Capacity    corev1.ResourceList `json:"capacity,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
}

type refusal struct {
	// About has the fields and flags that the refusing function was given, where the message may not name them.
	About   string `json:"about,omitempty"`
	Message string `json:"message"`
}

type object = map[string]any

func main() {
	debug.SetGCPercent(800)
	klog.LogToStderr(false)
	klog.SetOutput(io.Discard)
	klog.SetLogger(klog.Logger{})
	dir := must(os.MkdirTemp("", "kubeletoracle"))
	check(os.Chdir(dir))
	defer func() { check(os.RemoveAll(dir)) }()

	out, in := json.NewEncoder(os.Stdout), json.NewDecoder(os.Stdin)
	out.SetEscapeHTML(false)
	if len(os.Args) > 1 {
		check(out.Encode(readFacts()))
		return
	}
	for {
		var q question
		err := in.Decode(&q)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		check(out.Encode(ask(q)))
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
