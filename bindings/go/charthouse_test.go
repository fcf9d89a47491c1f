package charthouse_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"charthouse"
)

const hello = "../../examples/charts/hello"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func failsWith(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

// chartOf makes a chart of one template and further paths and contents.
func chartOf(template string, more ...string) *charthouse.Chart {
	files := map[string][]byte{"Chart.yaml": []byte("{name: app, version: 1.0.0}"), "templates/t.yaml": []byte(template)}
	for ; len(more) > 0; more = more[2:] {
		files[more[0]] = []byte(more[1])
	}
	return must(charthouse.FromFiles(files, nil))
}

func with(layers ...charthouse.Values) charthouse.RenderRequest {
	return charthouse.RenderRequest{Values: layers}
}

func content(t *testing.T, chart *charthouse.Chart, request charthouse.RenderRequest) map[string]any {
	return must(must(chart.Render(t.Context(), request)).Objects())[0].Content
}

func TestEitherHelmRenders(t *testing.T) {
	files := map[string][]byte{
		"Chart.yaml":       []byte("{name: app, version: 1.0.0}"),
		"templates/t.yaml": []byte("helm: {{ .Capabilities.HelmVersion.Version }}"),
	}
	chart := must(charthouse.FromFiles(files, nil))
	equal(t, content(t, chart, charthouse.RenderRequest{})["helm"], "v"+charthouse.HelmVersion)
	equal(t, content(t, chart, charthouse.RenderRequest{HelmVersion: 3})["helm"], "v3.22.2")
}

func TestChartInformation(t *testing.T) {
	chart := must(charthouse.Load(hello, nil))
	equal(t, must(chart.Metadata()).Name, "hello")
	equal(t, must(chart.DefaultValues())["replicaCount"], int64(1))
	for name, read := range map[string]func() (string, error){
		"values.yaml": chart.DefaultValuesYAML, "values.schema.json": chart.Schema, "README.md": chart.Readme,
	} {
		equal(t, must(read()), string(must(os.ReadFile(filepath.Join(hello, name)))))
	}
	equal(t, must(chartOf("").Readme()), "")
}

func TestRendered(t *testing.T) {
	chart := must(charthouse.Load(hello, nil))
	rendered := must(chart.Render(t.Context(), charthouse.RenderRequest{Name: "web"}))
	chart.Close()
	service := must(rendered.Objects())[1]
	equal(t, []string{service.Source, service.APIVersion, service.Kind}, []string{"hello/templates/service.yaml", "v1", "Service"})
	hook := must(rendered.Hooks())[0]
	equal(t, hook.Events, []string{"test"})
	equal(t, hook.Content["kind"], hook.Kind)
	equal(t, rendered.Checksum(), fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(rendered.Manifest()))))
	equal(t, strings.Contains(rendered.Notes(), "port-forward"), true)
	equal(t, fmt.Sprint(rendered), "Rendered("+rendered.Checksum()+")")
}

func TestCRDsWarningsAndFiles(t *testing.T) {
	chart := chartOf("metadata: {annotations: {helm.sh/hook: never}}", "crds/a.yaml", "kind: CustomResourceDefinition")
	rendered := must(chart.Render(t.Context(), with()))
	equal(t, must(rendered.CRDs())[0].Source, "app/crds/a.yaml")
	equal(t, rendered.Warnings()[0].Code, "unknown_hook")
	files := must(chartOf("[{{ .Release.Name }}").RenderFiles(t.Context(), with()))
	equal(t, files, []charthouse.RenderedFile{{Source: "app/templates/t.yaml", Text: "[release-name"}})
}

func TestLayers(t *testing.T) {
	file := filepath.Join(t.TempDir(), "v.yaml")
	equal(t, os.WriteFile(file, []byte("f: 1"), 0o600), nil)
	got := content(t, chartOf("{{ toJson .Values }}", "values.yaml", "{gone: 1, a: 0}"), with(
		charthouse.Map(map[string]any{"gone": nil, "a": 1}), charthouse.Map(struct{ B float64 }{0.5}),
		charthouse.Map(nil), charthouse.Values{}, charthouse.YAML("a: 2"), charthouse.File(file),
		charthouse.Set("s=1"), charthouse.SetString("t=1"), charthouse.SetJSON("j=[1]"),
		charthouse.SetFile("u="+file), charthouse.SetLiteral("l=a,b"),
	))
	equal(t, got, map[string]any{
		"a": int64(2), "B": 0.5, "f": int64(1), "s": int64(1), "t": "1", "j": []any{int64(1)}, "u": "f: 1", "l": "a,b",
	})
}

func TestEveryOptionIsKnown(t *testing.T) {
	seed, large := uint64(1<<64-1), uint64(1<<30)
	live := must(charthouse.ParseObjects("live.yaml", []byte("{apiVersion: v1, kind: Node, metadata: {name: one}}")))
	chart := chartOf(`text: {{ list .Release.Name .Release.Namespace .Release.Revision .Release.IsUpgrade
		.Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "x/v1") now.Year
		(lookup "v1" "Node" "" "one").kind | join " " }}`)
	got := content(t, chart, charthouse.RenderRequest{
		Name: "r", Namespace: "ns", Revision: 7, IsUpgrade: true, KubeVersion: "1.30.0", APIVersions: []string{"x/v1"},
		Lookup: []any{live[0].Content}, Seed: &seed, Now: time.Date(2001, 6, 1, 0, 0, 0, 0, time.UTC),
		IncludeCRDs: true, NoHooks: true, SkipTests: true, ShowOnly: []string{"templates/*"},
		SkipSchemaValidation: true, RenderSubchartNotes: true, EnableDNS: true,
		Limits: charthouse.Limits{
			ChartSize: large, FileSize: large, ValueDepth: 9, AliasNodes: large,
			TemplateDepth: 9, Work: large, Memory: large, OutputSize: large,
		},
	})
	equal(t, got["text"], "r ns 7 true 30 true 2001 Node")
}

func TestCommonLabels(t *testing.T) {
	pairs := map[string]string{"team": "a"}
	request := charthouse.RenderRequest{CommonLabels: pairs, CommonAnnotations: pairs, CommonLabelsInSelectors: true}
	got := content(t, chartOf("{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {}}}"), request)
	want := map[string]any{"team": "a"}
	equal(t, got["metadata"], map[string]any{"name": "s", "labels": want, "annotations": want})
}

func TestLoadFS(t *testing.T) {
	request := charthouse.RenderRequest{}
	want := must(must(charthouse.Load(hello, nil)).Render(t.Context(), request)).Manifest()
	for folder, name := range map[string]string{hello: ".", filepath.Dir(hello): "hello"} {
		equal(t, must(must(charthouse.LoadFS(os.DirFS(folder), name, nil)).Render(t.Context(), request)).Manifest(), want)
	}
	loose := fstest.MapFS{"pod.yaml": {Data: []byte("name: {{ .Chart.Name }}")}, "empty.yaml": {}}
	options := &charthouse.LoadOptions{Metadata: &charthouse.Metadata{Name: "addon", Version: "1.0.0"}}
	equal(t, content(t, must(charthouse.LoadFS(loose, ".", options)), request)["name"], "addon")

	_, err := charthouse.LoadFS(loose, "pod.yaml", nil)
	failsWith(t, err, charthouse.ErrInvalidArchive)
	_, err = charthouse.LoadFS(loose, "absent", nil)
	failsWith(t, err, charthouse.ErrIO)
	failsWith(t, err, fs.ErrNotExist)
}

func TestLinksStayInTheChart(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "app")
	equal(t, os.CopyFS(folder, os.DirFS(hello)), nil)
	equal(t, os.WriteFile(filepath.Join(root, "key.pem"), []byte("secret"), 0o600), nil)
	loaders := []func(*charthouse.LoadOptions) (*charthouse.Chart, error){
		func(options *charthouse.LoadOptions) (*charthouse.Chart, error) {
			return charthouse.Load(folder, options)
		},
		func(options *charthouse.LoadOptions) (*charthouse.Chart, error) {
			return charthouse.LoadFS(os.DirFS(root), "app", options)
		},
	}
	equal(t, os.Symlink("values.yaml", filepath.Join(folder, "inside")), nil)
	for _, load := range loaders {
		must(load(nil))
	}
	equal(t, os.Symlink("../key.pem", filepath.Join(folder, "outside")), nil)
	for _, load := range loaders {
		_, err := load(nil)
		failsWith(t, err, charthouse.ErrInvalidChart)
		must(load(&charthouse.LoadOptions{AllowOutsideLinks: true}))
	}
}

func TestErrors(t *testing.T) {
	chart := chartOf(`a: {{ include "x" . }}`, "templates/_x.tpl", "{{ define \"x\" }}\n{{ fail \"no\" }}{{ end }}")
	_, err := chart.Render(t.Context(), with())
	failsWith(t, fmt.Errorf("wrapped: %w", err), charthouse.ErrChartRefused)
	equal(t, errors.Is(err, charthouse.ErrIO), false)
	var failure *charthouse.Error
	if !errors.As(err, &failure) {
		t.Fatalf("%T is not an *Error", err)
	}
	place := failure.Diagnostics[0]
	equal(t, []any{place.File, place.Line, place.Stack[0].Name}, []any{"app/templates/_x.tpl", 2, "x"})

	for _, layer := range []charthouse.Values{
		charthouse.YAML("a: \xff"), charthouse.Set("a=\xff"), charthouse.Map(map[string]any{"a": make(chan int)}),
	} {
		_, err = chart.Render(t.Context(), with(layer))
		failsWith(t, err, charthouse.ErrInvalidValues)
	}
	_, err = new(charthouse.Chart).Metadata()
	failsWith(t, err, charthouse.ErrInvalidRequest)
}

func TestCancellation(t *testing.T) {
	chart := chartOf("{{ range until 3000 }}{{ range until 3000 }}{{ end }}{{ end }}")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	for range 2 {
		_, err := chart.Render(ctx, with())
		failsWith(t, err, context.DeadlineExceeded)
	}
}

func TestGoroutinesShareAChartUntilItIsClosed(t *testing.T) {
	chart := chartOf("name: {{ .Release.Name }}")
	var started, ended sync.WaitGroup
	for index := range 8 {
		started.Add(1)
		ended.Add(1)
		go func() {
			defer ended.Done()
			request := charthouse.RenderRequest{Name: fmt.Sprint("r", index)}
			for range 50 {
				equal(t, content(t, chart, request)["name"], request.Name)
			}
			started.Done()
			var err error
			for err == nil {
				_, err = chart.Render(t.Context(), request)
			}
			failsWith(t, err, charthouse.ErrInvalidRequest)
		}()
	}
	started.Wait()
	chart.Close()
	chart.Close()
	ended.Wait()
}

func TestDeepTemplates(t *testing.T) {
	for call, depth := range map[string]int{"include": 1001, "template": 1000} {
		chart := chartOf(`{{ define "d" }}{{ if gt . 1 }}{{ ` + call + ` "d" (sub . 1) }}{{ else }}end{{ end }}{{ end -}}
			at: {{ ` + call + ` "d" .Values.depth }}`)
		equal(t, content(t, chart, with(charthouse.Set(fmt.Sprint("depth=", depth))))["at"], "end")
		_, err := chart.Render(t.Context(), with(charthouse.Set("depth=200000")))
		failsWith(t, err, charthouse.ErrLimitExceeded)
	}
}

func TestDeepValues(t *testing.T) {
	nested := func(depth int) map[string]any {
		values := map[string]any{"end": true}
		for range depth - 1 {
			values = map[string]any{"a": values}
		}
		return values
	}
	chart := chartOf("{{ toYaml (deepCopy .Values) }}")
	request := with(charthouse.Map(nested(990)))
	_, err := chart.Render(t.Context(), request)
	failsWith(t, err, charthouse.ErrLimitExceeded)
	request.Limits.ValueDepth = 1000
	equal(t, content(t, chart, request), nested(990))
	_, err = chart.Render(t.Context(), with(charthouse.Map(nested(5000))))
	failsWith(t, err, charthouse.ErrLimitExceeded)
}

func TestLookupTakesParsedObjects(t *testing.T) {
	live := must(charthouse.ParseObjects("live", []byte("{apiVersion: v1, kind: Secret, metadata: {name: s}, type: x}")))
	chart := chartOf(`type: {{ (lookup "v1" "Secret" "" "s").type }}`)
	for _, object := range []any{live[0], &live[0], live[0].Content} {
		rendered := must(chart.Render(t.Context(), charthouse.RenderRequest{Lookup: []any{object}}))
		equal(t, must(rendered.Objects())[0].Content["type"], "x")
	}
}

func TestPrintingShowsNoSecret(t *testing.T) {
	options := charthouse.ClusterOptions{Token: "hunter2", Kubeconfig: charthouse.KubeconfigText("hunter2")}
	printed := fmt.Sprintf("%+v %+v %+v", options, options.Kubeconfig, with(charthouse.Set("a=hunter2")))
	equal(t, strings.Contains(printed, "hunter2"), false)
}

func TestVersionIsTheWorkspaces(t *testing.T) {
	manifest := string(must(os.ReadFile("../../Cargo.toml")))
	equal(t, strings.Contains(manifest, "\nversion = \""+charthouse.Version()+"\"\n"), true)
}
