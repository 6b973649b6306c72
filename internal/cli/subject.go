package cli

import (
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/labels"
	"github.com/nodefit/nodefit/podutil"
)

// Subject is a pod, or one template of a workload.
type Subject struct {
	Object *input.Object
	// Owner names the object's controller, if it has one.
	Owner string
	// Template has no status unless it is a pod that an API server has stored.
	inference.Template
}

// SubjectsOf decodes a pod, a built-in workload or a custom resource.
func SubjectsOf(o *input.Object) (subjects []Subject, err error) {
	var owner string
	for reference := range o.JSON.At("metadata", "ownerReferences").Items() {
		if string(reference.At("controller")) == "true" {
			owner = input.NameOf(reference.At("kind").Text(), o.Namespace, reference.At("name").Text())
		}
	}
	templates := o.Templates
	if templates == nil {
		template, err := builtinTemplate(o)
		if err != nil {
			return nil, err
		}
		templates = []inference.Template{template}
	}
	for _, template := range templates {
		subjects = append(subjects, Subject{o, owner, template})
	}
	return subjects, nil
}

func builtinTemplate(o *input.Object) (template inference.Template, err error) {
	keys, _ := workload.TemplatePath(o.GroupVersionKind().GroupKind())
	template.SpecPath = strings.Join(append(keys, "spec"), ".")
	if o.Kind == "Pod" {
		if template.Pod, err = inference.FromJSON(o.JSON); !o.IsStored() {
			template.Pod.Status = nil
		}
		return template, err
	}
	if o.JSON.At(append(keys, "spec")...).IsBlank() {
		return template, &decode.FieldError{Path: decode.ParsePath(template.SpecPath), Err: errors.New("it is missing, so the workload makes no pod")}
	}
	content, err := o.Unstructured()
	if err == nil {
		template.Pod, err = fit.TemplateOf(content)
	}
	return template, err
}

// HasFinished is true for a pod or a Job that will not run again.
func (s Subject) HasFinished() bool {
	if s.Object.Is("Job") {
		for condition := range s.Object.JSON.At("status", "conditions").Items() {
			if kind := condition.At("type").Text(); (kind == "Complete" || kind == "Failed") && condition.At("status").Text() == "True" {
				return true
			}
		}
	}
	return s.Pod.Status != nil && podutil.IsFinished(&corev1.Pod{Status: *s.Pod.Status})
}

// pathOf turns a path in the pod into one in the object.
func (s Subject) pathOf(inPod string) string {
	if below, isInSpec := strings.CutPrefix(inPod, "spec"); isInSpec {
		return s.SpecPath + below
	}
	if inPod == "" || !strings.HasSuffix(s.SpecPath, "spec") {
		return inPod
	}
	return strings.TrimSuffix(s.SpecPath, "spec") + inPod
}

// Finding begins a finding about a field of the pod, or with an empty path about all of it.
func (s Subject) Finding(severity report.Severity, reason report.Reason, pathInPod string) report.Finding {
	f := report.Finding{Severity: severity, Reason: reason, Object: s.Object.String(), File: s.Object.File, Path: s.pathOf(pathInPod)}
	if f.Path == "" && len(s.Object.Templates) > 1 {
		f.Path = s.SpecPath
	}
	if f.Line = s.Object.LineOf(f.Path); s.Object.Is("Pod") {
		f.Group = s.Owner
	}
	return f
}

// About begins a finding about a feature that the pod needs.
func (s Subject) About(required framework.Requirement, severity report.Severity, reason report.Reason) report.Finding {
	f := s.Finding(severity, reason, required.Paths[0])
	f.Feature = required.Feature
	for _, path := range required.Paths[1:] {
		f.MorePaths = append(f.MorePaths, s.pathOf(path))
	}
	return f
}

// because makes a finding of a reason of package fit.
func (s Subject) because(why fit.Reason, severity report.Severity, reason report.Reason) report.Finding {
	f := s.Finding(severity, reason, why.Path)
	f.Check, f.Feature, f.Problem, f.Remedy = why.Check, why.Feature, why.Problem, why.Remedy
	return f
}

// LabelFindings returns a warning for each deprecated node label in the pod's spec.
func (s Subject) LabelFindings() (findings []report.Finding) {
	for _, found := range labels.ScanPodSpec(s.Pod.Spec, field.NewPath("spec")) {
		findings = append(findings, withLabel(s.Finding(report.Warning, "", found.Path), found))
	}
	return findings
}

// LabelFindings returns a warning for each deprecated node label in an object that makes no pods.
func LabelFindings(o *input.Object, content *unstructured.Unstructured) (findings []report.Finding, err error) {
	for _, found := range labels.Scan(content) {
		if found.Reason == labels.ReasonUnreadable {
			return nil, &input.Problem{Path: found.Path, Problem: found.Message}
		}
		findings = append(findings, withLabel(report.Finding{Severity: report.Warning, Object: o.String(), File: o.File, Line: o.LineOf(found.Path), Path: found.Path}, found))
	}
	return findings, nil
}

func withLabel(f report.Finding, found labels.Finding) report.Finding {
	if f.Reason, f.Problem, f.Remedy = report.DeprecatedLabel, found.Problem, found.Remedy; found.Reason == labels.ReasonInvalidValue {
		f.Reason = report.InvalidLabelValue
	}
	return f
}
