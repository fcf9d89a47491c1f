package charthouse_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"charthouse"
)

func inMemory(t *testing.T) *charthouse.Sources {
	sources := must(charthouse.NewSources(charthouse.SourceOptions{InMemory: true, RequestTimeout: time.Minute}))
	t.Cleanup(func() { sources.Close() })
	return sources
}

func write(path, text string) string {
	must(0, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// publish serves two versions of hello, and returns the URL and the later archive.
func publish(t *testing.T, sources *charthouse.Sources) (url string, archive *charthouse.Archive) {
	folder := t.TempDir()
	for _, version := range []string{"1.0.0", "1.1.0"} {
		request := charthouse.PackageRequest{Path: hello, Version: version, Destination: folder}
		archive = must(sources.Package(t.Context(), request))
	}
	must(sources.WriteIndex(t.Context(), charthouse.IndexRequest{Path: folder}))
	write(filepath.Join(folder, "ahoy.yaml"), "greeting: Ahoy")
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	return server.URL, archive
}

// startRegistry returns the host of a docker-registry.
func startRegistry(t *testing.T) string {
	config := `{version: 0.1, storage: {inmemory: {}}, http: {addr: "127.0.0.1:0"}}`
	command := exec.CommandContext(t.Context(), "docker-registry", "serve", write(filepath.Join(t.TempDir(), "c"), config))
	log := must(command.StderrPipe())
	must(0, command.Start())
	t.Cleanup(func() { command.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := regexp.MustCompile(`listening on ([\d.:]+)`).FindStringSubmatch(lines.Text()); found != nil {
			go io.Copy(io.Discard, log)
			return found[1]
		}
	}
	panic("docker-registry did not start")
}

func TestRepositories(t *testing.T) {
	ctx, sources := t.Context(), inMemory(t)
	url, archive := publish(t, sources)
	shop := charthouse.Repository{Name: "shop", URL: url}
	equal(t, must(sources.AddRepository(ctx, charthouse.AddRepositoryRequest{Repository: shop})), true)
	equal(t, must(sources.ListRepositories(ctx)), []charthouse.Repository{shop})
	equal(t, must(sources.UpdateRepositories(ctx)), []charthouse.RepositoryUpdate{{Name: "shop", URL: url}})
	equal(t, len(must(sources.Search(ctx, charthouse.SearchRequest{Query: "web", Versions: true}))), 2)

	var last charthouse.Event
	pulled := must(sources.Pull(ctx, charthouse.PullRequest{Chart: "shop/hello", OnEvent: func(e charthouse.Event) { last = e }}))
	equal(t, pulled.Bytes, must(os.ReadFile(archive.Path)))
	equal(t, []any{last.Type, last.URL}, []any{charthouse.EventDownload, url + "/hello-1.1.0.tgz"})
	_, err := sources.Load(ctx, charthouse.PullRequest{Chart: "shop/hello", Version: "2.x"})
	failsWith(t, err, charthouse.ErrChartNotFound)
	_, err = sources.Verify(ctx, charthouse.VerifyRequest{Path: archive.Path, Keyring: charthouse.KeyringText("")})
	failsWith(t, err, charthouse.ErrVerificationFailed)
	equal(t, sources.RemoveRepository(ctx, "shop"), nil)
	failsWith(t, sources.RemoveRepository(ctx, "shop"), charthouse.ErrNotFound)
}

func TestAGetterServesOtherSchemes(t *testing.T) {
	ctx, sources := t.Context(), inMemory(t)
	_, archive := publish(t, sources)
	getting := sources.WithGetter(func(url string, access charthouse.Access) ([]byte, error) {
		equal(t, access.Username, "ada")
		return os.ReadFile(filepath.Join(filepath.Dir(archive.Path), strings.TrimPrefix(url, "bucket://shop/")))
	})
	request := charthouse.PullRequest{Chart: "hello", Repo: "bucket://shop", Access: charthouse.Access{Username: "ada"}}
	equal(t, must(getting.Pull(ctx, request)).Bytes, must(os.ReadFile(archive.Path)))
	_, err := sources.Pull(ctx, request)
	failsWith(t, err, charthouse.ErrInvalidRequest)
	request.Repo = "bucket://shop/absent"
	_, err = getting.Pull(ctx, request)
	failsWith(t, err, os.ErrNotExist)
}

func TestFetchingMustBeAllowed(t *testing.T) {
	ctx, sources := t.Context(), inMemory(t)
	url, _ := publish(t, sources)
	chart := must(sources.Load(ctx, charthouse.PullRequest{Chart: "hello", Repo: url, Version: "~1.0"}))
	equal(t, must(chart.Metadata()).Version, "1.0.0")
	request := charthouse.RenderRequest{Values: []charthouse.Values{charthouse.File(url + "/ahoy.yaml")}}
	_, err := chart.Render(ctx, request)
	failsWith(t, err, charthouse.ErrInvalidRequest)
	equal(t, strings.Contains(must(must(sources.AllowFetching(chart)).Render(ctx, request)).Manifest(), "Ahoy"), true)
}

func TestRegistriesAndDependencies(t *testing.T) {
	ctx, sources, host := t.Context(), inMemory(t), startRegistry(t)
	_, archive := publish(t, sources)
	access := charthouse.Access{Username: "ada", Password: "hunter2", PlainHTTP: true}
	login := charthouse.LoginRequest{Host: host, Access: access}
	equal(t, sources.Login(ctx, login), nil)
	equal(t, strings.Contains(fmt.Sprintf("%+v", login), "hunter2"), false)
	location := must(sources.Push(ctx, charthouse.PushRequest{Path: archive.Path, Remote: "oci://" + host, Access: access}))
	equal(t, must(sources.Pull(ctx, charthouse.PullRequest{Chart: "oci://" + host + "/hello", Access: access})).OCI, location)
	equal(t, sources.Logout(ctx, host), nil)

	access.PassCredentials = true
	request := charthouse.DependencyRequest{Path: t.TempDir(), Access: access}
	metadata := "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: hello, version: ^1, repository: 'oci://%s'}]}"
	write(filepath.Join(request.Path, "Chart.yaml"), fmt.Sprintf(metadata, host))
	update := must(sources.UpdateDependencies(ctx, request))
	equal(t, update.Dependencies[0].Version, "1.1.0")
	equal(t, must(sources.BuildDependencies(ctx, request)), update)
	equal(t, must(sources.ListDependencies(ctx, request.Path)).Dependencies[0].Status, charthouse.DependencyOK)
}

func TestADownloadEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done()
	}))
	defer server.Close()
	_, err := inMemory(t).Pull(ctx, charthouse.PullRequest{Chart: server.URL + "/app.tgz"})
	failsWith(t, err, charthouse.ErrCancelled)
	failsWith(t, err, context.Canceled)
}
