//go:build cgo

package charthouse

import "context"

// Sources are repositories and registries, with their credentials, caches and connections. Any number of goroutines
// may use them at once. When its context ends, an operation returns an error that matches both [ErrCancelled] and the
// context's error. Callbacks run on the goroutine that made the call.
type Sources struct {
	handle *sourcesHandle
	getter Getter
}

// A Getter gives the content of an index, an archive or a provenance file whose URL has another scheme than http, https
// and oci. The access holds the credentials that may go there.
type Getter func(url string, access Access) ([]byte, error)

// WithGetter returns the same sources, whose operations ask the getter. Closing either closes both.
func (s *Sources) WithGetter(getter Getter) *Sources {
	return &Sources{s.handle, getter}
}

// NewSources reads no file and sends no request.
func NewSources(options SourceOptions) (*Sources, error) {
	text, err := encode(options)
	if err != nil {
		return nil, err
	}
	handle, err := openSources(text)
	if err != nil {
		return nil, err
	}
	return &Sources{handle: handle}, nil
}

// Close frees the connections and threads, once the operations in progress have ended. The error is always nil.
func (s *Sources) Close() error {
	s.handle.close()
	return nil
}

func (s *Sources) run(ctx context.Context, method string, request any, onEvent func(Event)) (result, error) {
	var on owner = s.handle
	if s.getter != nil {
		on = getting{s.handle, s.getter}
	}
	return operation{method: method, request: request, onEvent: onEvent}.run(ctx, on)
}

func chartFrom(r result, err error) (*Chart, error) {
	if err != nil {
		return nil, err
	}
	return &Chart{r.chart()}, nil
}

func archiveFrom(r result, err error) (*Archive, error) {
	if err != nil {
		return nil, err
	}
	bytes := r.archive()
	archive, err := reply[*Archive](r, nil)
	if err != nil {
		return nil, err
	}
	archive.Bytes = bytes
	return archive, nil
}

func errorFrom(r result, err error) error {
	_, err = reply[any](r, err)
	return err
}

// Load gets a chart, ready to render or install.
func (s *Sources) Load(ctx context.Context, request PullRequest) (*Chart, error) {
	return chartFrom(s.run(ctx, "load", request, request.OnEvent))
}

// AllowFetching returns the same chart, whose renders and installs may fetch the URLs that its schema, [File] and
// [SetFile] name.
func (s *Sources) AllowFetching(chart *Chart) (*Chart, error) {
	allowing := operation{method: "allowFetching", request: struct{}{}, chart: chart}
	return chartFrom(allowing.run(context.Background(), s.handle))
}

// Pull gets a chart's archive.
func (s *Sources) Pull(ctx context.Context, request PullRequest) (*Archive, error) {
	return archiveFrom(s.run(ctx, "pull", request, request.OnEvent))
}

// Push puts an archive in a registry.
func (s *Sources) Push(ctx context.Context, request PushRequest) (*OCILocation, error) {
	return reply[*OCILocation](s.run(ctx, "push", request, request.OnEvent))
}

// Package makes an archive of a folder. The same files give the same bytes.
func (s *Sources) Package(ctx context.Context, request PackageRequest) (*Archive, error) {
	return archiveFrom(s.run(ctx, "package", request, nil))
}

// Verify checks an archive on disk against its provenance file.
func (s *Sources) Verify(ctx context.Context, request VerifyRequest) (*Archive, error) {
	return archiveFrom(s.run(ctx, "verify", request, nil))
}

// WriteIndex writes the index.yaml of a folder of archives, and returns its path.
func (s *Sources) WriteIndex(ctx context.Context, request IndexRequest) (string, error) {
	return reply[string](s.run(ctx, "writeIndex", request, request.OnEvent))
}

// Search finds charts in the repositories' indexes, the best match first.
func (s *Sources) Search(ctx context.Context, request SearchRequest) ([]SearchResult, error) {
	return reply[[]SearchResult](s.run(ctx, "search", request, request.OnEvent))
}

// AddRepository fetches a repository's index, and stores it under a name. It returns false if that is stored with the
// same settings already.
func (s *Sources) AddRepository(ctx context.Context, request AddRepositoryRequest) (bool, error) {
	return reply[bool](s.run(ctx, "addRepository", request, request.OnEvent))
}

// RemoveRepository forgets a stored repository and its index.
func (s *Sources) RemoveRepository(ctx context.Context, name string) error {
	return errorFrom(s.run(ctx, "removeRepository", map[string]string{"name": name}, nil))
}

// UpdateRepositories fetches the indexes of the named repositories, or else of all. One that fails does not stop the
// others.
func (s *Sources) UpdateRepositories(ctx context.Context, names ...string) ([]RepositoryUpdate, error) {
	request := struct {
		Names []string `json:"names,omitempty"`
	}{names}
	return reply[[]RepositoryUpdate](s.run(ctx, "updateRepositories", request, nil))
}

// ListRepositories lists the names and URLs of the repositories, without their credentials.
func (s *Sources) ListRepositories(ctx context.Context) ([]Repository, error) {
	return reply[[]Repository](s.run(ctx, "listRepositories", struct{}{}, nil))
}

// Login tries credentials on a registry, and stores them.
func (s *Sources) Login(ctx context.Context, request LoginRequest) error {
	return errorFrom(s.run(ctx, "login", request, nil))
}

// Logout forgets the stored credentials of a registry.
func (s *Sources) Logout(ctx context.Context, host string) error {
	return errorFrom(s.run(ctx, "logout", map[string]string{"host": host}, nil))
}

// UpdateDependencies fills charts/ with the latest versions that Chart.yaml allows, and writes Chart.lock.
func (s *Sources) UpdateDependencies(ctx context.Context, request DependencyRequest) (*DependencyUpdate, error) {
	return reply[*DependencyUpdate](s.run(ctx, "updateDependencies", request, request.OnEvent))
}

// BuildDependencies fills charts/ with the versions of Chart.lock. Without a lock, it updates.
func (s *Sources) BuildDependencies(ctx context.Context, request DependencyRequest) (*DependencyUpdate, error) {
	return reply[*DependencyUpdate](s.run(ctx, "buildDependencies", request, request.OnEvent))
}

// ListDependencies compares what the chart at a path declares with what it has.
func (s *Sources) ListDependencies(ctx context.Context, path string) (*DependencyList, error) {
	return reply[*DependencyList](s.run(ctx, "listDependencies", map[string]string{"path": path}, nil))
}
