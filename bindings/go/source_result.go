package charthouse

// An Archive is a packaged chart.
type Archive struct {
	Metadata   Metadata     `json:"metadata"`
	FileName   string       `json:"fileName"` // Such as "app-1.2.3.tgz".
	Digest     string       `json:"digest"`   // "sha256:" and the digest of the bytes.
	Path       string       `json:"path"`     // Where it is on disk, if it is.
	OCI        *OCILocation `json:"oci"`
	Provenance string       `json:"provenance"` // The text of its provenance file, if that was asked for.
	Signer     *Signer      `json:"signer"`     // Who signed it, if it was verified.
	Bytes      []byte       `json:"-"`
}

// An OCILocation is a chart's place in a registry.
type OCILocation struct {
	Reference string `json:"reference"` // Such as "ghcr.io/team/app:1.2.3".
	Digest    string `json:"digest"`    // The manifest's, which pins the chart after an "@".
}

// A Signer is who signed a chart.
type Signer struct {
	Identities  []string `json:"identities"`
	Fingerprint string   `json:"fingerprint"`
}

// A SearchResult is a version of a chart in a repository.
type SearchResult struct {
	Name        string `json:"name"` // "repository/name".
	Version     string `json:"version"`
	AppVersion  string `json:"appVersion"`
	Description string `json:"description"`
}

// A RepositoryUpdate says how fetching a repository's index went.
type RepositoryUpdate struct {
	Name  string `json:"name"` // Empty for one that only a dependency names.
	URL   string `json:"url"`
	Error *Error `json:"error"` // If it failed, the index from before is still cached.
}

// A DependencyUpdate says what was put in charts/.
type DependencyUpdate struct {
	Dependencies []Dependency       `json:"dependencies"` // As the lock has them.
	Repositories []RepositoryUpdate `json:"repositories"` // Those whose indexes were fetched.
}

// A DependencyList is what a chart has in charts/, against what it declares.
type DependencyList struct {
	Dependencies []ListedDependency `json:"dependencies"`
	Undeclared   []string           `json:"undeclared"` // The paths of subcharts that are not declared.
}

// A ListedDependency is a declared dependency.
type ListedDependency struct {
	Dependency Dependency       `json:"dependency"`
	Status     DependencyStatus `json:"status"`
}

// A DependencyStatus says whether charts/ meets a dependency.
type DependencyStatus string

// The values of DependencyStatus.
const (
	DependencyOK             DependencyStatus = "ok"               // An archive meets it.
	DependencyUnpacked       DependencyStatus = "unpacked"         // A folder meets it.
	DependencyMissing        DependencyStatus = "missing"          // No subchart has its name.
	DependencyWrongVersion   DependencyStatus = "wrong_version"    // The subchart's version is out of the range.
	DependencyInvalidVersion DependencyStatus = "invalid_version"  // The range is malformed.
	DependencyMisnamed       DependencyStatus = "misnamed"         // The archive of its name holds another chart.
	DependencyTooManyMatches DependencyStatus = "too_many_matches" // Several archives have its name.
)
