//! The counts of lines and branches.

use charthouse_chart::{Chart, Counts, Environment, File, coverage, from_files, render, render_counting};
use charthouse_model::{FileCoverage, Host, LoadOptions, RenderRequest, Result, Values};

struct Plain;

impl Host for Plain {
    fn now(&self) -> i128 {
        0
    }

    fn fill_random(&self, _: &mut [u8]) -> Result<()> {
        Ok(())
    }
}

const ENVIRONMENT: Environment<'_> = Environment { host: &Plain, keys: None };

fn chart(files: &[(&str, &str)]) -> Chart {
    let about = ("Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0, annotations: {charthouse/jinja: 'true'}}");
    let file = |&(path, text): &(&str, &str)| File { path: path.into(), data: text.to_owned().into() };
    from_files([about].iter().chain(files).map(file).collect(), &LoadOptions::default()).unwrap()
}

/// Counts each render by itself, so that merging is tested too.
fn files(chart: &Chart, values: &[&str]) -> Vec<FileCoverage> {
    let mut all = Counts::default();
    for values in values {
        let (mut request, mut counts) = (RenderRequest::new("r"), Counts::default());
        request.values.push(Values::yaml(*values));
        let counted = render_counting(chart, &request, ENVIRONMENT, &mut counts).map(|output| output.manifest);
        assert_eq!(counted.ok(), render(chart, &request, ENVIRONMENT).map(|output| output.manifest).ok());
        all.merge(&counts);
    }
    coverage(chart, &all).files
}

fn lines(file: &FileCoverage) -> String {
    let line =
        |it: &charthouse_model::LineCoverage| format!("{}{}={}", it.line, it.helper.as_deref().unwrap_or(""), it.count);
    file.lines.iter().map(line).collect::<Vec<_>>().join(" ")
}

fn branches(file: &FileCoverage) -> String {
    let arms = file.branches.iter();
    let arms = arms
        .map(|it| format!("{}.{}{:?}{}={}", it.block, it.line, it.kind, if it.written { "" } else { "?" }, it.count));
    arms.collect::<Vec<_>>().join(" ")
}

const RUNS: [&str; 3] = ["{a: true, b: false, l: []}", "{a: false, b: true, l: [1, 2]}", "{a: true, b: true, l: [3]}"];

#[test]
fn go_templates_count_lines_arms_and_helpers() {
    let main = "{{- if .Values.a }}\na: 1\n{{- else if .Values.b }}\nb: 1\n{{- else }}\nc: 1\n{{- end }}\n\
        {{/* none */}}\n{{- range .Values.l }}\nk{{ . }}: {{ include \"one\" .\n  | nindent 2 }}\n{{- end }}\n\
        {{- with .Values.a }}{{ if not . }}{{ else }}{{ end }}{{ end }}\n";
    let helpers = "stray\n{{ define \"one\" -}}\n1\n{{- end }}\n{{ define \"two\" }}\n2\n{{ end }}";
    let found = files(&chart(&[("templates/a.yaml", main), ("templates/_h.tpl", helpers)]), &RUNS);
    assert_eq!(lines(&found[0]), "3one=3 6two=0");
    assert_eq!(found[0].helpers.iter().map(|it| (it.line, it.count)).collect::<Vec<_>>(), [(2, 3), (5, 0)]);
    assert_eq!(lines(&found[1]), "1=3 2=2 3=1 4=1 6=0 9=3 10=3 11=3 13=3");
    assert_eq!(
        branches(&found[1]),
        "0.1If=2 0.3ElseIf=1 0.5Else=0 1.9Range=2 1.9Empty?=1 2.13With=2 2.13Else?=1 3.13If=0 3.13Else=2"
    );
}

#[test]
fn jinja_counts_as_go_does() {
    let main = "{% from '_h.j2' import one %}{%- if values.a %}\na: 1\n{%- elif values.b %}\nb: 1\n{%- else %}\nc: 1\n\
        {%- endif %}\n{# none #}\n{%- for n in values.l %}\nk{{ n }}: {{ one() }}{{ randAlpha(0) }}\n{%- endfor %}\n\
        {% set x = 1 -%}\n  z: {{ x }}\n";
    let helpers = "{% macro one() -%}\n1\n{%- endmacro %}\n{% macro two(a) %}\n2\n{% endmacro %}";
    let found = files(&chart(&[("templates/a.yaml.j2", main), ("templates/_h.j2", helpers)]), &RUNS);
    assert_eq!(lines(&found[0]), "2one=3 5two=0");
    assert_eq!(lines(&found[1]), "1=3 2=2 3=1 4=1 6=0 9=3 10=3 12=3 13=3");
    assert_eq!(branches(&found[1]), "0.1If=2 0.3ElseIf=1 0.5Else=0 1.9Range=2 1.9Empty?=1");
}

#[test]
fn what_follows_a_failure_and_a_disabled_subchart_did_not_run() {
    let about = "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: s, version: 1.0.0, condition: a}]}";
    let all = [
        ("Chart.yaml", about),
        ("templates/a.yaml", "a: 1\n{{ fail \"no\" }}\nb: 1\n"),
        ("charts/s/Chart.yaml", "{apiVersion: v2, name: s, version: 1.0.0}"),
        ("charts/s/templates/b.yaml", "b: 1\n"),
    ];
    let all = all.map(|(path, text)| File { path: path.into(), data: text.into() });
    let found = files(&from_files(all.into(), &LoadOptions::default()).unwrap(), &["a: false"]);
    assert_eq!((&*found[0].file, &*lines(&found[0])), ("c/charts/s/templates/b.yaml", "1=0"));
    assert_eq!(lines(&found[1]), "1=1 2=1 3=0");
}

#[test]
fn reach_gives_values_for_what_did_not_run() {
    let main = "{{ if and .Values.a (eq .Values.mode \"b\") }}\na: 1\n{{ else if .Values.c }}\nc: 1\n{{ end }}";
    let chart = chart(&[("values.yaml", "{a: false, mode: a, c: false}"), ("templates/a.yaml", main)]);
    let (mut tested, mut counts) = (RenderRequest::default(), Counts::default());
    tested.values.push(Values::yaml("c: true"));
    render_counting(&chart, &tested, ENVIRONMENT, &mut counts).unwrap();
    let mut covered = coverage(&chart, &counts);
    charthouse_check::reach(&chart, &RenderRequest::default(), ENVIRONMENT, &mut covered).unwrap();
    let values = covered.files[0].branches.iter().map(|it| it.reached_with.as_ref().map(|it| it.values.as_str()));
    assert_eq!(values.collect::<Vec<_>>(), [Some("a: true\nmode: b\n"), None, Some("")]);
}
