package charthouse_test

import (
	"strings"
	"testing"

	"charthouse"
)

func TestLintNamesThePlace(t *testing.T) {
	chart := must(charthouse.Load(hello, nil))
	request := charthouse.LintRequest{Values: []charthouse.Values{charthouse.NamedYAML("prod.yaml", "\nreplicaCont: 3")}}
	result := must(chart.Lint(t.Context(), request))
	found := result.Diagnostics[0]
	equal(t, []any{result.Passed, found.Severity, found.File, found.Line}, []any{true, charthouse.SeverityWarning, "prod.yaml", 2})
	request.Strict = true
	equal(t, must(chart.Lint(t.Context(), request)).Passed, false)
	request.Ignore = []string{found.Code}
	equal(t, must(chart.Lint(t.Context(), request)).Passed, true)
	_, err := chart.Lint(t.Context(), charthouse.LintRequest{Ignore: []string{"no_such_code"}})
	failsWith(t, err, charthouse.ErrInvalidRequest)
}

func TestLintSearchesAllBranches(t *testing.T) {
	chart := chartOf("{{ if .Values.extra }}a: b: c{{ end }}", "Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	equal(t, must(chart.Lint(t.Context(), charthouse.LintRequest{})).Passed, true)
	result := must(chart.Lint(t.Context(), charthouse.LintRequest{AllBranches: true, BranchValues: true}))
	equal(t, result.Diagnostics[0].Reproduce.Values, "extra: example\n")
	equal(t, result.Coverage.Files[0].Branches[0].ReachedWith.Values, "extra: example\n")
	equal(t, result.Coverage.Branches, charthouse.Reached{Reached: 2, Total: 2})
}

func TestLintTakesSchemas(t *testing.T) {
	chart := must(charthouse.Load(hello, nil))
	for passes, schemas := range map[bool][]charthouse.SchemaSource{
		true:  {charthouse.SchemaFile(hello + "/values.schema.json"), charthouse.SchemaYAML("", "type: object")},
		false: {charthouse.SchemaMap(map[string]any{"required": []string{"team"}})},
	} {
		equal(t, must(chart.Lint(t.Context(), charthouse.LintRequest{Schemas: schemas})).Passed, passes)
	}
}

func TestSourceMap(t *testing.T) {
	chart := chartOf("kind: A\nsize: {{ .Values.size }}", "values.yaml", "\nsize: 2")
	mapped := must(chart.SourceMap(t.Context(), charthouse.RenderRequest{}))
	origin := mapped.Lines[1]
	equal(t, strings.Split(mapped.Manifest, "\n")[origin.ManifestLine-1], "size: 2")
	equal(t, []any{origin.File, origin.Line}, []any{"app/templates/t.yaml", 2})
	equal(t, origin.Values, []charthouse.ValueOrigin{{Path: []string{"size"}, File: "app/values.yaml", Line: 2}})
}
