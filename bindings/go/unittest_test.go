package charthouse_test

import (
	"strings"
	"testing"

	"charthouse"
)

func TestUnitTestsNameWhatWroteAField(t *testing.T) {
	suite := "tests:\n  - it: is large\n    asserts: [equal: {path: size, value: 3}]\n"
	chart := chartOf("kind: A\nsize: {{ .Values.size }}", "values.yaml", "size: 2", "tests/a_test.yaml", suite)
	request := charthouse.UnitTestRequest{Reports: []charthouse.ReportFormat{charthouse.ReportJUnit}, Coverage: true}
	result := must(chart.UnitTest(t.Context(), request))
	test := result.Suites[0].Tests[0]
	equal(t, []any{result.Passed, test.Verdict, result.Coverage.Lines.Reached}, []any{false, charthouse.VerdictFailed, 2})
	equal(t, []any{test.Failures[0].Actual, test.Failures[0].Line, test.Failures[0].Origin.Line}, []any{"2\n", 3, 2})
	equal(t, strings.Contains(result.Reports[0], `name="is large"`), true)

	request.Values = []charthouse.Values{charthouse.Map(map[string]int{"size": 3})}
	equal(t, must(chart.UnitTest(t.Context(), request)).Passed, true)
	_, err := chart.UnitTest(t.Context(), charthouse.UnitTestRequest{MinLineCoverage: 101})
	failsWith(t, err, charthouse.ErrInvalidRequest)
}
