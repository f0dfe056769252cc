package doctor

import (
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// report is a Diagnosis in the making.
type report api.Diagnosis

func (d *report) add(severity api.Severity, check, advice, message string) {
	d.Findings = append(d.Findings, api.Finding{Check: check, Severity: severity, Message: message, Advice: advice})
}

func (d *report) pass(check, format string, args ...any) {
	d.add(api.SeverityOK, check, "", fmt.Sprintf(format, args...))
}

func (d *report) warn(check, advice, format string, args ...any) {
	d.add(api.SeverityWarning, check, advice, fmt.Sprintf(format, args...))
}

func (d *report) fail(check, advice, format string, args ...any) {
	d.add(api.SeverityError, check, advice, fmt.Sprintf(format, args...))
}

// then gives the latest finding the step that its advice names.
func (d *report) then(action api.Action, target string) {
	d.Findings[len(d.Findings)-1].Next = &api.Step{Action: action, Target: target}
}
