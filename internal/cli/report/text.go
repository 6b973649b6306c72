package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/text"
)

// folded is a finding, with how many objects of its group have the same, and on how many other nodes.
type folded struct {
	*Finding
	objects    int
	otherNodes map[string]bool
}

func fold(findings []*Finding) (groups []*folded) {
	byKey := map[string]*folded{}
	for _, f := range findings {
		key := fmt.Sprintf("%q %t", []string{f.Group, string(f.Severity), f.Feature, f.Path, strings.Join(f.MorePaths, " "), f.Problem, f.Nearest, f.Remedy}, f.Already)
		group := byKey[key]
		if group == nil {
			group = &folded{Finding: f, otherNodes: map[string]bool{}}
			if groups = append(groups, group); f.Group != "" {
				byKey[key] = group
			}
		}
		if group.objects++; f.Node != group.Node {
			group.otherNodes[f.Node] = true
		}
	}
	return groups
}

var severityStyles = map[Severity]Style{Error: Red, Warning: Yellow, Info: Faint}

// PrintFindings prints a block for each finding. withReason adds the reason and the place in the input.
func (r *Report) PrintFindings(p *Printer, withReason bool) {
	for _, f := range fold(r.Findings) {
		if f.InResult {
			continue
		}
		object, statement := cmp.Or(f.Object, f.File), f.Statement()
		switch kind, _, _ := strings.Cut(f.Object, "/"); {
		case f.objects == 1:
		case kind == "Pod":
			object += fmt.Sprintf(" and %s of %s", text.Count(f.objects-1, "more pod"), f.Group)
		default:
			object += fmt.Sprintf(" and %d more", f.objects-1)
		}
		if len(f.otherNodes) > 0 {
			statement += ", like " + text.Count(len(f.otherNodes), "other node")
		}
		heading := []Cell{{fmt.Sprintf("%-10s", strings.ToUpper(string(f.Severity))), severityStyles[f.Severity]}, {" " + object, Bold}}
		if withReason {
			heading = append(heading, Cell{"  " + joinSome(", ", string(f.Reason), map[bool]string{true: "already so"}[f.Already]), Faint})
		}
		p.Cells(heading...)
		if withReason {
			p.Detail("file", place(f.File, f.Line))
		}
		p.Detail("field", strings.Join(slices.Concat([]string{f.Path}, f.MorePaths), ", "))
		p.Detail("feature", f.Feature)
		p.Detail("found", statement)
		for _, cause := range f.Causes {
			p.Detail("", cause)
		}
		p.Detail("nearest", f.Nearest)
		p.Detail("remedy", f.Remedy)
		p.Cells()
	}
}

func place(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// WriteText writes the report for a person.
func (r *Report) WriteText(p *Printer) error {
	if r.Result != nil {
		r.Result.Print(p)
	}
	r.PrintFindings(p, true)
	p.Lines(r.summaryLines()...)
	total := Cell{r.Total(), Green}
	if r.Count(Error) > 0 {
		total.Style = Red
	} else if r.Count(Warning) > 0 {
		total.Style = Yellow
	}
	p.Cells(total)
	return p.Flush()
}

// Total returns a sentence like "1 error, 0 warnings."
func (r *Report) Total() string {
	total := text.Count(r.Count(Error), "error") + ", " + text.Count(r.Count(Warning), "warning")
	if r.Ignored > 0 {
		total += fmt.Sprintf(", %d ignored", r.Ignored)
	}
	return total + "."
}

func (r *Report) summaryLines() (lines []string) {
	if len(r.Read) > 0 {
		lines = append(lines, "Read: "+counted(r.Read)+".")
	}
	return slices.Concat(lines, r.PassedOverLines(), r.Assumed, r.Notes)
}

func counted(counts map[string]int) string {
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[what], what))
	}
	return strings.Join(parts, ", ")
}

// PassedOverLines counts the objects that were not judged, and names the files.
func (r *Report) PassedOverLines() (lines []string) {
	if len(r.Input.PassedOver) > 0 {
		lines = append(lines, "Passed over: "+counted(r.Input.PassedOver)+".")
	}
	files := map[string][]string{}
	for _, unused := range slices.Compact(slices.Clone(r.Input.PassedOverFiles)) {
		files[unused.Why] = append(files[unused.Why], place(unused.File, unused.Line))
	}
	for _, why := range slices.Sorted(maps.Keys(files)) {
		most := 20
		if r.ShowsAll {
			most = len(files[why])
		} else if why == input.NotManifestName {
			most = 5
		}
		lines = append(lines, "Passed over as "+why+": "+Some(files[why], most)+".")
	}
	return lines
}
