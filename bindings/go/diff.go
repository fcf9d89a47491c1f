package charthouse

import (
	"context"
	"encoding/json"
)

// DiffOptions say how to show a difference.
type DiffOptions struct {
	ShowSecrets bool    `json:"showSecrets,omitempty"` // Shows the data of Secrets, which is otherwise masked.
	Context     *uint32 `json:"context,omitempty"`     // Unchanged lines around each change; by default 3.
}

// A DiffRequest says how to compare two renders.
type DiffRequest struct {
	// Render is for both sides. They always share a seed, so that randomness is not a change.
	Render    RenderRequest `json:"render"`
	NewValues []Values      `json:"newValues,omitempty"` // Further layers for the new side alone.
	Options   DiffOptions   `json:"options"`
}

// A ManifestDiffRequest says how to compare two manifests.
type ManifestDiffRequest struct {
	Namespace string      `json:"namespace,omitempty"` // Of objects that name none; by default "default".
	Options   DiffOptions `json:"options"`
	Limits    Limits      `json:"limits,omitzero"`
}

// A Diff is what differs between two sets of objects.
type Diff struct {
	Changes []ObjectDiff `json:"changes"`
	// Regenerated has, in the diff of an upgrade, the values that the chart makes anew each time.
	// They do not count as changes.
	Regenerated []ObjectDiff `json:"regenerated"`
	Unified     string       `json:"unified"` // All of it as a unified diff, with notes in lines that start with #.
}

// HasChanges reports whether any object is added, removed or modified.
func (d Diff) HasChanges() bool { return len(d.Changes) > 0 }

// String returns the unified diff.
func (d Diff) String() string { return d.Unified }

// A DiffAction is what happens to an object or a field.
type DiffAction string

// The actions of a diff.
const (
	DiffAdded    DiffAction = "added"
	DiffRemoved  DiffAction = "removed"
	DiffModified DiffAction = "modified"
)

// An ObjectDiff is one object that differs.
type ObjectDiff struct {
	Action       DiffAction  `json:"action"`
	Source       string      `json:"source"` // The file that it comes from, or "".
	APIVersion   string      `json:"apiVersion"`
	Kind         string      `json:"kind"`
	Name         string      `json:"name"`
	Namespace    string      `json:"namespace"`
	Hook         bool        `json:"hook"`
	Fields       []FieldDiff `json:"fields"` // Those that differ, if the object is modified.
	RestartsPods bool        `json:"restartsPods"`
	Unified      string      `json:"unified"`
}

// A FieldDiff is one field that differs.
type FieldDiff struct {
	Path      string          `json:"path"` // Such as "spec.ports[0].port".
	Action    DiffAction      `json:"action"`
	Old       json.RawMessage `json:"old"`       // JSON's null if the field is added.
	New       json.RawMessage `json:"new"`       // JSON's null if the field is removed.
	Masked    bool            `json:"masked"`    // The values are placeholders for the data of a Secret.
	Immutable bool            `json:"immutable"` // Kubernetes refuses to change this field of an existing object.
}

// Diff compares the chart's render with that of newChart. With nil, both sides are this chart.
func (c *Chart) Diff(ctx context.Context, newChart *Chart, request DiffRequest) (*Diff, error) {
	return untilDone(ctx, request, func(request []byte) (*Diff, error) {
		base, target := json.RawMessage("null"), c
		if newChart != nil && newChart != c {
			var err error
			if base, err = reply[json.RawMessage](callChart(c.handle, "diffBase", request)); err != nil {
				return nil, err
			}
			target = newChart
		}
		call, err := encode(map[string]json.RawMessage{"request": request, "base": base})
		if err != nil {
			return nil, err
		}
		return reply[*Diff](callChart(target.handle, "diff", call))
	})
}

// DiffManifests compares two manifests, or any two files of objects. Order, comments and style are not changes.
func DiffManifests(oldManifest, newManifest string, request ManifestDiffRequest) (*Diff, error) {
	call, err := encode(map[string]any{"old": oldManifest, "new": newManifest, "request": request})
	if err != nil {
		return nil, err
	}
	return reply[*Diff](callLibrary("diffManifests", call, nil))
}
