//go:build cgo

package charthouse

import (
	"context"
	"encoding/json"
)

// HasChanges reports whether any object is added, removed or modified, or leaves the release and is kept.
func (d Diff) HasChanges() bool { return len(d.Changes) > 0 || len(d.Kept) > 0 }

// String returns the unified diff.
func (d Diff) String() string { return d.Unified }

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
