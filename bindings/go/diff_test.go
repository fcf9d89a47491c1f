package charthouse_test

import (
	"strings"
	"testing"

	"charthouse"
)

func TestDiffOfOtherValues(t *testing.T) {
	chart := chartOf("{kind: A, size: {{ .Values.size }}, id: '{{ uuidv4 }}'}")
	request := charthouse.DiffRequest{Render: charthouse.RenderRequest{Values: []charthouse.Values{charthouse.Set("size=2")}}}
	equal(t, must(chart.Diff(t.Context(), nil, request)).HasChanges(), false)
	request.NewValues = []charthouse.Values{charthouse.Set("size=3")}
	fields := must(chart.Diff(t.Context(), nil, request)).Changes[0].Fields
	equal(t, fields, []charthouse.FieldDiff{{Path: "size", Action: charthouse.DiffModified, Old: []byte("2"), New: []byte("3")}})
}

func TestDiffOfTwoChartsMasksSecrets(t *testing.T) {
	before, after := chartOf("{kind: Secret, data: {a: one}}"), chartOf("{kind: Secret, data: {a: two}}")
	var request charthouse.DiffRequest
	equal(t, string(must(before.Diff(t.Context(), after, request)).Changes[0].Fields[0].New), `"(hidden, new)"`)
	request.Options.ShowSecrets = true
	equal(t, strings.Contains(must(before.Diff(t.Context(), after, request)).String(), "+  a: two\n"), true)
}

func TestDiffOfManifests(t *testing.T) {
	diff := must(charthouse.DiffManifests("", "kind: A", charthouse.ManifestDiffRequest{}))
	equal(t, diff.Changes[0].Action, charthouse.DiffAdded)
	_, err := charthouse.DiffManifests("a: b: c", "", charthouse.ManifestDiffRequest{})
	failsWith(t, err, charthouse.ErrInvalidManifest)
}

func TestDiffReportsValuesThatANewVersionNoLongerReads(t *testing.T) {
	before, after := chartOf("{kind: A, a: '{{ .Values.level }}'}"), chartOf("{kind: A, a: '{{ .Values.logLevel }}'}")
	var request charthouse.DiffRequest
	request.OldValues = []charthouse.Values{charthouse.Set("level=a")}
	request.NewValues = []charthouse.Values{charthouse.Set("level=b")}
	request.Options.Summary = true
	diff := must(before.Diff(t.Context(), after, request))
	equal(t, diff.ValuesReport.Dropped, []charthouse.DroppedValue{{Path: "level", LikelyPaths: []string{"logLevel"}}})
	equal(t, diff.Changes[0].Unified, "# Modified A: a\n")
}
