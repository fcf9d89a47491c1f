package charthouse

import "context"

// A LintRequest says how to lint a chart. The zero value is what "charthouse lint CHART" does.
type LintRequest struct {
	Name        string   `json:"name,omitempty"`      // By default "test-release".
	Namespace   string   `json:"namespace,omitempty"` // By default "default".
	Values      []Values `json:"values,omitempty"`
	KubeVersion string   `json:"kubeVersion,omitempty"` // What templates see, and objects are checked for.
	APIVersions []string `json:"apiVersions,omitempty"`
	Lookup      Lookup   `json:"lookup,omitempty"`

	Schemas []SchemaSource `json:"schemas,omitempty"` // Further JSON or OpenAPI schemas that the values must meet.
	CRDs    []SchemaSource `json:"crds,omitempty"`    // Definitions of custom resources, beside the chart's own.

	SkipSchemaValidation bool     `json:"skipSchemaValidation,omitempty"` // Schemas still apply.
	WithSubcharts        bool     `json:"withSubcharts,omitempty"`        // Also lints each subchart on its own.
	Strict               bool     `json:"strict,omitempty"`               // Makes warnings fail too.
	Ignore               []string `json:"ignore,omitempty"`               // The codes to switch off.
	Limits               Limits   `json:"limits,omitzero"`
}

// A SchemaSource is a schema, or a file of CustomResourceDefinitions. After a "#", its name or path may point to a
// part of the document: "api.yaml#/components/schemas/Values".
type SchemaSource struct{ source Values }

// SchemaMap is a document in a map or a struct, as encoding/json writes it.
func SchemaMap(document any) SchemaSource { return SchemaSource{Map(document)} }

// SchemaYAML is YAML or JSON text. Diagnostics give it the name, which may be empty.
func SchemaYAML(name, text string) SchemaSource { return SchemaSource{NamedYAML(name, text)} }

// SchemaFile is the path of a file.
func SchemaFile(path string) SchemaSource { return SchemaSource{File(path)} }

// MarshalJSON writes the source as the library reads it.
func (s SchemaSource) MarshalJSON() ([]byte, error) { return s.source.MarshalJSON() }

// A LintResult is what lint found.
type LintResult struct {
	Diagnostics []Diagnostic `json:"diagnostics"` // Errors, then warnings, then notes, each by file and line.
	Passed      bool         `json:"passed"`      // There is no error and, in a strict run, no warning.
}

// Lint finds the mistakes of the chart and its values. They are in the result: an error means that the request itself
// is at fault.
func (c *Chart) Lint(ctx context.Context, request LintRequest) (*LintResult, error) {
	return ask[*LintResult](ctx, c, "lint", request)
}
