package charthouse

import (
	"encoding/json"
	"fmt"
	"time"
)

// SourceOptions says where repositories, credentials and caches are kept, and how servers are reached. The zero value
// is Helm's setup.
type SourceOptions struct {
	// InMemory keeps in memory whatever has no path here, so that no file of Helm, Docker or GnuPG is read or written.
	InMemory         bool   `json:"inMemory,omitempty"`
	RepositoryConfig string `json:"repositoryConfig,omitempty"` // The path of repositories.yaml.
	RepositoryCache  string `json:"repositoryCache,omitempty"`  // The folder of the repositories' indexes.
	RegistryConfig   string `json:"registryConfig,omitempty"`   // The path of the registries' credentials.
	ContentCache     string `json:"contentCache,omitempty"`     // The folder of downloaded charts.

	Repositories []Repository      `json:"repositories,omitempty"` // They win over stored ones, and are never stored.
	Registries   map[string]Access `json:"registries,omitempty"`   // By host, such as "localhost:5000".

	Proxy           *string       `json:"proxy,omitempty"`           // Empty for none. By default HTTPS_PROXY and its kin decide.
	Offline         bool          `json:"offline,omitempty"`         // Sends no request, and fails on what is not cached.
	Retry           RetryPolicy   `json:"retry,omitzero"`            // By default 3 attempts.
	RequestTimeout  time.Duration `json:"requestTimeout,omitempty"`  // Of one try; by default 2 minutes.
	MaxDownloadSize uint64        `json:"maxDownloadSize,omitempty"` // By default 256 MiB.
	Limits          Limits        `json:"limits,omitzero"`
}

// String shows no URL, which may hold a password.
func (o SourceOptions) String() string {
	return fmt.Sprintf("SourceOptions(in memory %t, offline %t)", o.InMemory, o.Offline)
}

// Access has the credentials and TLS settings for a server. Each PEM field is the text of what its File would name.
type Access struct {
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"` // For a registry and without a user, an identity token.
	Token    string `json:"token,omitempty"`    // A bearer token, sent in place of the user and password.
	CAFile   string `json:"caFile,omitempty"`
	CAPEM    string `json:"caPem,omitempty"`
	CertFile string `json:"certFile,omitempty"`
	CertPEM  string `json:"certPem,omitempty"`
	KeyFile  string `json:"keyFile,omitempty"`
	KeyPEM   string `json:"keyPem,omitempty"`

	InsecureSkipTLSVerify bool `json:"insecureSkipTlsVerify,omitempty"`
	PlainHTTP             bool `json:"plainHttp,omitempty"`       // Speaks to a registry without TLS.
	PassCredentials       bool `json:"passCredentials,omitempty"` // Also to hosts that an index or a redirect names.
}

// String shows no secret.
func (a Access) String() string { return fmt.Sprintf("Access(username %q)", a.Username) }

// A Repository is a server of an index.yaml, under the name that comes before the slash in "name/chart".
type Repository struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Access Access `json:"access,omitzero"`
}

// A Keyring has OpenPGP keys, as "gpg --export" writes them. The zero value is GnuPG's pubring.gpg.
type Keyring struct{ source map[string]string }

// KeyringPath is a file, binary or armoured.
func KeyringPath(path string) Keyring { return Keyring{map[string]string{"path": path}} }

// KeyringText is armoured text.
func KeyringText(text string) Keyring { return Keyring{map[string]string{"text": text}} }

// MarshalJSON writes the source as the library reads it.
func (k Keyring) MarshalJSON() ([]byte, error) { return json.Marshal(k.source) }

// String shows no key.
func (Keyring) String() string { return "Keyring(..)" }

// Signing says which key signs a chart.
type Signing struct {
	Key        string  `json:"key"`              // A part of the key's user ID.
	Keyring    Keyring `json:"keyring,omitzero"` // The secret keys.
	Passphrase string  `json:"passphrase,omitempty"`
}

// String shows no passphrase.
func (s Signing) String() string { return fmt.Sprintf("Signing(key %q)", s.Key) }

// A PullRequest says which chart to get. Fields with no comment are Helm's flags of the same names.
type PullRequest struct {
	// Chart is "repository/name", the URL of an archive, an oci:// reference, or a name in Repo.
	Chart       string      `json:"chart"`
	Repo        string      `json:"repo,omitempty"`    // The URL of a repository that need not have been added.
	Version     string      `json:"version,omitempty"` // Or a range. By default the latest that is no prerelease.
	Devel       bool        `json:"devel,omitempty"`
	Access      Access      `json:"access,omitzero"`      // Wins over what is stored for the repository or registry.
	Provenance  bool        `json:"provenance,omitempty"` // Gets the provenance file too, if there is one.
	Verify      bool        `json:"verify,omitempty"`
	Keyring     Keyring     `json:"keyring,omitzero"`
	Destination string      `json:"destination,omitempty"` // A folder to write the archive to.
	Untar       bool        `json:"untar,omitempty"`
	OnEvent     func(Event) `json:"-"`
}

// A PushRequest says which archive to put in which registry.
type PushRequest struct {
	Path    string      `json:"path"`   // Of a .tgz. A .prov beside it goes along.
	Remote  string      `json:"remote"` // Such as "oci://ghcr.io/team".
	Access  Access      `json:"access,omitzero"`
	OnEvent func(Event) `json:"-"`
}

// A PackageRequest says which folder to make an archive of.
type PackageRequest struct {
	Path        string   `json:"path"`
	Version     string   `json:"version,omitempty"` // Replaces the chart's.
	AppVersion  string   `json:"appVersion,omitempty"`
	Sign        *Signing `json:"sign,omitempty"`        // Makes a provenance file too.
	Destination string   `json:"destination,omitempty"` // A folder to write the archive to.
}

// A VerifyRequest says which archive on disk to check.
type VerifyRequest struct {
	Path    string  `json:"path"` // Of a .tgz, beside which is its .prov.
	Keyring Keyring `json:"keyring,omitzero"`
}

// An IndexRequest says which folder of archives to write an index.yaml for.
type IndexRequest struct {
	Path    string      `json:"path"`
	URL     string      `json:"url,omitempty"`   // Where it is served. Without it, the index has relative URLs.
	Merge   string      `json:"merge,omitempty"` // The path of an index whose other versions are kept.
	JSON    bool        `json:"json,omitempty"`
	OnEvent func(Event) `json:"-"`
}

// A SearchRequest says what to look for in the repositories' indexes.
type SearchRequest struct {
	Query    string      `json:"query,omitempty"` // Text in a chart's name, description or keywords.
	Regexp   bool        `json:"regexp,omitempty"`
	Version  string      `json:"version,omitempty"` // A range.
	Devel    bool        `json:"devel,omitempty"`
	Versions bool        `json:"versions,omitempty"` // Lists every version, rather than the latest.
	OnEvent  func(Event) `json:"-"`
}

// An AddRepositoryRequest says which repository to store. Helm's file has no place for a token or for PEM text.
type AddRepositoryRequest struct {
	Repository  Repository  `json:"repository"`
	ForceUpdate bool        `json:"forceUpdate,omitempty"` // Replaces one of the same name.
	OnEvent     func(Event) `json:"-"`
}

// A LoginRequest says which registry to store credentials for.
type LoginRequest struct {
	Host   string `json:"host"` // Such as "ghcr.io" or "localhost:5000".
	Access Access `json:"access,omitzero"`
}

// A DependencyRequest says which chart's charts/ to fill.
type DependencyRequest struct {
	Path        string      `json:"path"`                  // The chart's folder.
	SkipRefresh bool        `json:"skipRefresh,omitempty"` // Uses the indexes that are cached.
	Access      Access      `json:"access,omitzero"`       // As in Helm, its credentials go to registries only.
	Verify      bool        `json:"verify,omitempty"`
	Keyring     Keyring     `json:"keyring,omitzero"`
	OnEvent     func(Event) `json:"-"`
}
