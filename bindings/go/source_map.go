package charthouse

import "context"

// A SourceMap is a manifest, and where each of its lines comes from.
type SourceMap struct {
	Manifest string `json:"manifest"`
	// Lines are in the manifest's order. Blank lines, separators, "# Source:" comments and crds/ have no entry.
	Lines []LineOrigin `json:"lines"`
}

// A LineOrigin is the place in a template that wrote the start of a line. Lines and columns count from 1.
type LineOrigin struct {
	ManifestLine int           `json:"manifestLine"`
	File         string        `json:"file"`
	Line         int           `json:"line"`
	Column       int           `json:"column"`
	Stack        []Frame       `json:"stack"`  // The include, template and tpl calls that led here, innermost first.
	Values       []ValueOrigin `json:"values"` // What the line was made from, without what only chose a branch.
}

// A ValueOrigin is a value that a template read, and who supplied it.
type ValueOrigin struct {
	Path []string `json:"path"` // The keys from the root chart's values. A list index is in decimal.
	File string   `json:"file"` // A chart's values.yaml or a layer's name; empty if nothing supplies the value.
	Line int      `json:"line"` // Zero in a layer that has no text.
}

// SourceMap renders the chart, and tells for each line which template line wrote it and which values it read.
func (c *Chart) SourceMap(ctx context.Context, request RenderRequest) (*SourceMap, error) {
	return ask[*SourceMap](ctx, c, "sourceMap", request)
}
