package charthouse

// An ErrorCode says what kind of thing went wrong. Codes are stable, and each is a target for [errors.Is].
type ErrorCode string

// The codes of loading and rendering.
const (
	ErrInvalidRequest          ErrorCode = "invalid_request"           // An option is malformed.
	ErrIO                      ErrorCode = "io"                        // A file or folder could not be read.
	ErrInvalidArchive          ErrorCode = "invalid_archive"           // The bytes are not a sound chart archive.
	ErrInvalidChart            ErrorCode = "invalid_chart"             // The chart's layout or metadata is wrong.
	ErrMissingDependency       ErrorCode = "missing_dependency"        // Chart.yaml names a subchart that charts/ lacks.
	ErrIncompatibleKubeVersion ErrorCode = "incompatible_kube_version" // The chart does not support the Kubernetes version.
	ErrInvalidValues           ErrorCode = "invalid_values"            // A layer of values cannot be read or merged.
	ErrInvalidSchema           ErrorCode = "invalid_schema"            // A schema is malformed.
	ErrSchemaViolation         ErrorCode = "schema_violation"          // The values do not meet a schema.
	ErrTemplateSyntax          ErrorCode = "template_syntax"           // A template does not parse.
	ErrTemplateExecution       ErrorCode = "template_execution"        // A template failed as it ran.
	ErrChartRefused            ErrorCode = "chart_refused"             // The chart called fail or required.
	ErrInvalidManifest         ErrorCode = "invalid_manifest"          // A template wrote something that is not a YAML map.
	ErrLimitExceeded           ErrorCode = "limit_exceeded"            // One of the Limits was reached.
	ErrInternal                ErrorCode = "internal"                  // A fault in Charthouse itself.
)

// The codes of operations on a cluster.
const (
	ErrInvalidKubeconfig  ErrorCode = "invalid_kubeconfig"   // The kubeconfig cannot be read, or its credentials cannot be had.
	ErrUnreachable        ErrorCode = "unreachable"          // The API server gave no answer: a refused or dropped connection, or a failed TLS handshake.
	ErrUnavailable        ErrorCode = "unavailable"          // The API server answered that it is overloaded or failing.
	ErrForbidden          ErrorCode = "forbidden"            // The API server does not know the user, or the user lacks a right.
	ErrNotFound           ErrorCode = "not_found"            // An object, a namespace or a kind is not in the cluster.
	ErrRejected           ErrorCode = "rejected"             // The API server refused an object as invalid.
	ErrConflict           ErrorCode = "conflict"             // Another field manager owns a field, or an object changed while it was written.
	ErrNotOwned           ErrorCode = "not_owned"            // An object exists and does not belong to the release.
	ErrReleaseNotFound    ErrorCode = "release_not_found"    // There is no such release or revision.
	ErrReleaseExists      ErrorCode = "release_exists"       // The release's name is in use.
	ErrReleaseBusy        ErrorCode = "release_busy"         // Another operation holds the release.
	ErrReleaseTooLarge    ErrorCode = "release_too_large"    // The release's record would not fit in a Secret.
	ErrInvalidRelease     ErrorCode = "invalid_release"      // A stored record cannot be read, or its state does not allow the operation.
	ErrSuperseded         ErrorCode = "superseded"           // Another operation took the release over while this one ran.
	ErrUnsafeCRDUpdate    ErrorCode = "unsafe_crd_update"    // Updating a CRD would drop a version in which objects are stored.
	ErrPostRendererFailed ErrorCode = "post_renderer_failed" // The post-renderer failed.
	ErrHookFailed         ErrorCode = "hook_failed"          // A hook or a test failed.
	ErrNotReady           ErrorCode = "not_ready"            // An object failed while it was awaited.
	ErrTimeout            ErrorCode = "timeout"              // A request or a wait ran out of time.
	ErrCancelled          ErrorCode = "cancelled"            // The caller cancelled the operation.
)

// The codes of repositories, registries and dependencies.
const (
	ErrChartNotFound      ErrorCode = "chart_not_found"     // There is no such chart or version.
	ErrInvalidRepository  ErrorCode = "invalid_repository"  // An index, a registry's answer or a file of settings is malformed.
	ErrDigestMismatch     ErrorCode = "digest_mismatch"     // A download does not have the digest that was promised.
	ErrVerificationFailed ErrorCode = "verification_failed" // The provenance file is missing, or no trusted key signed it.
	ErrStaleLock          ErrorCode = "stale_lock"          // Chart.lock was made for other dependencies than Chart.yaml has.
)

func (c ErrorCode) Error() string { return string(c) }

// An Error is a failure of any operation.
type Error struct {
	Code        ErrorCode    `json:"code"`
	Message     string       `json:"message"`
	Retryable   bool         `json:"retryable"`   // The same call may succeed later.
	Diagnostics []Diagnostic `json:"diagnostics"` // The places in the chart or the values that are at fault.
	Outcome     *Outcome     `json:"outcome"`     // What an operation on a release had done when it failed.
	cause       error
}

func newError(code ErrorCode, message string) *Error { return &Error{Code: code, Message: message} }

func causedBy(code ErrorCode, cause error) *Error {
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is the error's [ErrorCode].
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Unwrap returns the Go error behind this one, such as that of an fs.FS, if there is one.
func (e *Error) Unwrap() error { return e.cause }

// A Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// A Diagnostic is one finding, at the place that a person has to edit. What is not known is zero.
type Diagnostic struct {
	Code     string    `json:"code"`
	Severity Severity  `json:"severity"`
	Message  string    `json:"message"`
	File     string    `json:"file"`   // As in "# Source:" comments, or the name of a layer of values.
	Line     int       `json:"line"`   // From 1.
	Column   int       `json:"column"` // In characters, from 1.
	Help     string    `json:"help"`
	Excerpt  *Excerpt  `json:"excerpt"`
	Stack    []Frame   `json:"stack"` // The include, template and tpl calls that led here, innermost first.
	Related  []Related `json:"related"`
}

// An Excerpt is a few lines of text around a place.
type Excerpt struct {
	FirstLine int      `json:"firstLine"`
	Lines     []string `json:"lines"`
}

// A Frame is one call of a template.
type Frame struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Related is a further place that takes part in a finding.
type Related struct {
	Message string   `json:"message"`
	File    string   `json:"file"` // Empty for text that is in no file, such as rendered output.
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Excerpt *Excerpt `json:"excerpt"`
}
