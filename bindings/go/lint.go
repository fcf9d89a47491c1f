//go:build cgo

package charthouse

import "context"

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

// Lint finds the mistakes of the chart and its values. They are in the result: an error means that the request itself
// is at fault.
func (c *Chart) Lint(ctx context.Context, request LintRequest) (*LintResult, error) {
	return ask[*LintResult](ctx, c, "lint", request)
}
