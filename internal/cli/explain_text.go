package cli

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
)

var answerStyles = map[fit.Answer]report.Style{fit.Yes: report.Green, fit.No: report.Red, fit.Unknown: report.Yellow}

func answerCell(answer fit.Answer) report.Cell {
	if answer == "" {
		return report.Cell{Text: "-", Style: report.Faint}
	}
	return report.Cell{Text: string(answer), Style: answerStyles[answer]}
}

func (all explanations) Print(p *report.Printer) {
	for _, e := range all.Explanations {
		name := e.Object
		if len(all.Explanations) > 1 {
			name += " (" + e.Path + ")"
		}
		p.Cells(report.Cell{Text: name, Style: report.Bold}, report.Cell{Text: " " + e.headline()})
		p.Cells()
		e.printTable(p)
		for _, miss := range e.NearestMisses {
			p.Cells(report.Cell{Text: "On " + miss.Node + ":", Style: report.Bold})
			for _, why := range distinct(miss.Reasons) {
				p.Detail("found", why.Problem)
				p.Detail("field", why.Path)
				p.Detail("remedy", why.Remedy)
			}
			p.Cells()
		}
	}
}

func (e explanation) headline() string {
	counts, total := map[fit.Answer]int{}, 0
	for _, r := range e.Rows {
		counts[r.Answer], total = counts[r.Answer]+len(r.Nodes), total+len(r.Nodes)
	}
	headline := fmt.Sprintf("fits %d of %s", counts[fit.Yes], text.Count(total, "node"))
	if counts[fit.Unknown] > 0 {
		headline += fmt.Sprintf(", and may fit %d more", counts[fit.Unknown])
	}
	if e.BoundTo != "" {
		headline = "is bound to " + e.BoundTo + ", and " + headline
	}
	if len(e.NoPod) > 0 {
		headline += ", and makes no pod for " + report.Some(e.NoPod, 3)
	}
	return headline + "."
}

func (e explanation) printTable(p *report.Printer) {
	if len(e.Rows) == 0 {
		return
	}
	var rows [][]report.Cell
	for _, r := range e.Rows {
		nodes := report.Some(r.Nodes, 2)
		if e.showsAll {
			nodes = report.Some(r.Nodes, len(r.Nodes))
		}
		if r.Nodes[0] == e.BoundTo {
			nodes += " (bound)"
		}
		cells := []report.Cell{{Text: nodes}, answerCell(r.Answer)}
		for _, check := range e.Checks {
			cells = append(cells, answerCell(r.Checks[check]))
		}
		rows = append(rows, cells)
	}
	p.Table(slices.Concat([]string{"NODES", "FITS"}, e.Checks), rows)
	if len(e.Checks) > 0 {
		p.Cells(report.Cell{Text: "A dash passes, and so does every check that is not shown.", Style: report.Faint})
	}
	p.Cells()
}
