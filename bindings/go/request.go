package charthouse

import (
	"encoding/json"
	"slices"
	"time"
)

// LoadOptions says how to load a chart. Nil stands for the defaults.
type LoadOptions struct {
	// Metadata is for a chart that has no Chart.yaml. If it has no templates/ either, its files are templates.
	Metadata *Metadata `json:"metadata,omitempty"`
	Limits   Limits    `json:"limits,omitzero"`
}

// A RenderRequest says how to render a chart. The zero value is what "helm template CHART" does.
type RenderRequest struct {
	Name      string `json:"name,omitempty"`      // By default "release-name".
	Namespace string `json:"namespace,omitempty"` // By default "default".
	Revision  uint32 `json:"revision,omitempty"`  // By default 1.
	IsUpgrade bool   `json:"isUpgrade,omitempty"` // Sets .Release.IsUpgrade instead of .Release.IsInstall.

	Values      []Values `json:"values,omitempty"`      // Layers over the chart's defaults, lowest first.
	KubeVersion string   `json:"kubeVersion,omitempty"` // Such as "1.34.0"; by default Helm's.
	APIVersions []string `json:"apiVersions,omitempty"` // Further entries of .Capabilities.APIVersions.
	Lookup      Lookup   `json:"lookup,omitempty"`

	// Seed makes random values repeatable, and so predictable: for previews and diffs, never for an install.
	// It also fixes the time, unless Now does.
	Seed *uint64   `json:"seed,omitempty"`
	Now  time.Time `json:"now,omitzero"` // The time that templates see.

	// CommonLabels and CommonAnnotations go on every object, hooks and pod templates included.
	CommonLabels            map[string]string `json:"commonLabels,omitempty"`
	CommonAnnotations       map[string]string `json:"commonAnnotations,omitempty"`
	CommonLabelsInSelectors bool              `json:"commonLabelsInSelectors,omitempty"`

	IncludeCRDs          bool     `json:"includeCrds,omitempty"` // Puts the files of crds/ at the manifest's start.
	NoHooks              bool     `json:"noHooks,omitempty"`
	SkipTests            bool     `json:"skipTests,omitempty"`
	ShowOnly             []string `json:"showOnly,omitempty"` // Patterns of files, such as "templates/*.yaml".
	SkipSchemaValidation bool     `json:"skipSchemaValidation,omitempty"`
	RenderSubchartNotes  bool     `json:"renderSubchartNotes,omitempty"`
	EnableDNS            bool     `json:"enableDns,omitempty"` // Lets getHostByName resolve names.
	Limits               Limits   `json:"limits,omitzero"`
}

// Lookup has the Kubernetes objects that lookup finds: maps, structs, or each an [Object].
type Lookup []any

// MarshalJSON writes the objects as the library reads them.
func (l Lookup) MarshalJSON() ([]byte, error) {
	objects := slices.Clone([]any(l))
	for index, item := range objects {
		if object, isObject := item.(interface{ content() Content }); isObject {
			objects[index] = object.content()
		}
	}
	return json.Marshal(objects)
}

// Limits bound what a chart may cost. A zero field keeps its default. Passing one gives [ErrLimitExceeded].
type Limits struct {
	ChartSize     uint64 `json:"chartSize,omitempty"`     // Bytes of all of a chart's files, unpacked.
	FileSize      uint64 `json:"fileSize,omitempty"`      // Bytes of any one file.
	ValueDepth    uint32 `json:"valueDepth,omitempty"`    // Nesting of maps and lists, at most 1000.
	AliasNodes    uint64 `json:"aliasNodes,omitempty"`    // Nodes that one YAML document's aliases may expand to.
	TemplateDepth uint32 `json:"templateDepth,omitempty"` // Nesting of include, template and tpl calls.
	Work          uint64 `json:"work,omitempty"`          // Steps of one render, each about one instruction.
	Memory        uint64 `json:"memory,omitempty"`        // Bytes of strings, lists and maps that a render builds.
	OutputSize    uint64 `json:"outputSize,omitempty"`    // Bytes of a render's output, and of any one string.
}
