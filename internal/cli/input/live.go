package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
)

// pageSize is how many objects are asked for at a time, as kubectl itself does.
const pageSize = "500"

// Cluster is a running cluster. It is read through the user's kubectl, so that
// every login plugin works. The only command that it runs is "kubectl get --raw".
type Cluster struct {
	Context             context.Context
	KubeContext, Config string
	// Stdin and Stderr are for a login plugin that talks to the user.
	Stdin  io.Reader
	Stderr io.Writer
}

// refusal is an error that the API server answered with, such as Forbidden.
type refusal string

func (r refusal) Error() string { return "the API server answered " + string(r) }

func (c *Cluster) get(path string) (decode.Raw, error) {
	args := []string{"get", "--raw=" + path}
	if c.KubeContext != "" {
		args = append(args, "--context="+c.KubeContext)
	}
	if c.Config != "" {
		args = append(args, "--kubeconfig="+c.Config)
	}
	var complaints bytes.Buffer
	kubectl := exec.CommandContext(c.Context, "kubectl", args...)
	kubectl.Stdin, kubectl.Stderr = c.Stdin, io.MultiWriter(&complaints, c.Stderr)
	output, err := kubectl.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--live needs kubectl, which is not on the PATH")
	}
	if err == nil {
		return output, nil
	}
	for _, reason := range []refusal{"Forbidden", "NotFound"} {
		if strings.Contains(complaints.String(), "Error from server ("+string(reason)+")") {
			return nil, reason
		}
	}
	lines := strings.Split(strings.TrimSpace(complaints.String()), "\n")
	return nil, fmt.Errorf("kubectl failed: %s", cmp.Or(lines[len(lines)-1], err.Error()))
}

// Version returns the API server's version.
func (c *Cluster) Version() (string, error) {
	answer, err := c.get("/version")
	return answer.At("gitVersion").Text(), err
}

// pieces yields each page of each kind as a document.
func (c *Cluster) pieces(yield func(*piece) bool) bool {
	for _, kind := range builtinKinds {
		path := "/apis/" + kind.apiVersion() + "/" + kind.resource
		if kind.group == "" {
			path = "/api/v1/" + kind.resource
		}
		for query := (url.Values{"limit": {pageSize}}); ; {
			page, err := c.get(path + "?" + query.Encode())
			var refused refusal
			if errors.As(err, &refused) && kind.kind != "Node" && kind.kind != "Pod" {
				if !yield(&piece{warning: &Problem{Reason: "NotListed", Object: kind.kind, Problem: fmt.Sprintf("%s could not be listed (%s), so they were not judged or taken into account", kind.resource, string(refused)),
					Remedy: "get the right to list " + kind.resource + " in all namespaces, or give them in a file"}}) {
					return false
				}
				break
			}
			if err == nil && page.At("kind").Text() != kind.kind+"List" {
				err = errors.New("kubectl's output is not a " + kind.kind + "List")
			}
			if err != nil {
				yield(&piece{file: &file{}, err: fmt.Errorf("%s could not be listed: %w", kind.resource, err)})
				return false
			}
			if errors.Is(split(&file{}, bytes.NewReader(page), yield), errStopped) {
				return false
			}
			if query.Set("continue", page.At("metadata", "continue").Text()); query.Get("continue") == "" {
				break
			}
		}
	}
	return true
}
