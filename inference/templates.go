package inference

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
)

// Template is a pod template inside another object. Compare or store it as [PodInfo] says.
type Template struct {
	// SpecPath is where the pod's spec is, like spec.replicatedJobs[0].template.spec.template.spec.
	// Put it in place of the leading "spec" of a path in a finding.
	SpecPath string
	// Pod has no status, and is in the namespace of the object.
	Pod PodInfo
}

// FindTemplates finds the pod templates in the JSON of any object, such as a JobSet, a
// Rollout or a RayCluster, in the order in which they are written.
//
// It goes by shape, and not by kind. A template is an object below the top whose spec
// has a list of containers, or else a spec under a key like podSpec. The object's
// status is not searched, and neither is a policy's pattern, such as a container
// named "*". A controller may add to a template, and that is not seen.
//
// It fails if a template cannot be read, or on input beyond the limits of [FromJSON].
func FindTemplates(object []byte) (templates []Template, err error) {
	if len(object) > decode.MaxObjectSize {
		return nil, decode.ErrObjectTooLarge
	}
	if object, err = decode.TextBytes(object); err != nil {
		return nil, err
	}
	if err := decode.JSON(object, new(struct{})); err != nil {
		return nil, err
	}
	search := templateSearch{namespace: decode.Raw(object).At("metadata", "namespace").Text(), object: object, mostTemplates: len(object)/bytesPerTemplate + templateAllowance}
	if err := cmp.Or(decode.Raw(object).Objects(search.visit), search.err); err != nil {
		return nil, err
	}
	return search.found, nil
}

// A template takes kilobytes of memory however short it is, so an object may have only so many.
const bytesPerTemplate, templateAllowance = 200, 500

type templateSearch struct {
	object        []byte
	namespace     string
	mostTemplates int
	// containerDepth is the length of the path of the spec whose container was just visited,
	// and specDepth that of the template whose spec was. Each is 0 if there is none.
	containerDepth, specDepth int
	// end is where the last template ended. Nothing that holds a template is one itself.
	end   int
	found []Template
	err   error
}

// visit sees a container before its spec, and a spec before its template.
func (s *templateSearch) visit(path decode.Path, object decode.Raw) {
	depth := len(path)
	isSpec, isTemplate := depth == s.containerDepth, depth == s.specDepth
	if isSpec {
		s.containerDepth = 0
	}
	if isTemplate {
		s.specDepth = 0
	}
	switch {
	case depth == 0 || s.err != nil || path[0].Key == "status" || path[0].Key == "metadata" || object.OffsetIn(s.object) < s.end:
	case isTemplate && (object.At("kind") == nil || object.At("kind").Text() == "Pod"):
		s.add(object, append(slices.Clone(path), decode.Step{Key: "spec"}), object)
	case depth > 2 && path[depth-1].InList && path[depth-2].Key == "containers":
		s.containerDepth = depth - 2
	case !isSpec || !hasRealContainers(object):
	case path[depth-1].Key == "spec":
		s.specDepth = depth - 1
	case strings.HasSuffix(strings.ToLower(path[depth-1].Key), "podspec"):
		s.add(object, path, slices.Concat([]byte(`{"spec":`), object, []byte("}")))
	}
}

// hasRealContainers is false for the patterns of a policy engine.
func hasRealContainers(spec decode.Raw) bool {
	for container := range spec.At("containers").Items() {
		if words := container.At("name").Text() + container.At("image").Text(); words == "" || strings.ContainsAny(words, "*?!") {
			return false
		}
	}
	return true
}

func (s *templateSearch) add(written decode.Raw, specPath decode.Path, template []byte) {
	s.end = written.OffsetIn(s.object) + len(written)
	pod, err := FromJSON(template)
	switch {
	case err != nil:
		// The error's path begins at the template, which a bare spec does not have.
		inField := decode.Below(specPath[:len(specPath)-1], err)
		if at := len(specPath) - 1; len(inField.Path) > at && inField.Path[at].Key == "spec" {
			inField.Path[at] = specPath[at]
		}
		s.err = inField
	case len(s.found) == s.mostTemplates:
		s.err = errors.New("it has too many pod templates for an object of this size")
	default:
		pod.Status, pod.Meta.Namespace = nil, cmp.Or(pod.Meta.Namespace, s.namespace)
		s.found = append(s.found, Template{specPath.String(), pod})
	}
}
