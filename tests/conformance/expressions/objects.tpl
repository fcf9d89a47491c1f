# What the versions of Helm make differently: types of the built-in objects, and functions that one lacks.
{{ typeOf .Values }} {{ typeOf . }} {{ typeOf .Template }} {{ typeOf .Release }} {{ typeOf .Files }} {{ typeOf .Subcharts }}
{{ typeOf .Capabilities }} {{ typeOf .Capabilities.KubeVersion }} {{ typeOf .Capabilities.APIVersions }}
{{ typeIs "chartutil.Values" .Values }} {{ typeIsLike "chartutil.Capabilities" .Capabilities }} {{ printf "%T %#v" .Values .Values }}
{{ typeOf (.Table "Release") }}
{{ .Capabilities.KubeVersion }} {{ printf "%v %+v %#v" .Capabilities.KubeVersion .Capabilities.KubeVersion .Capabilities.KubeVersion }}
{{ .Capabilities.KubeVersion.String }} {{ .Capabilities.KubeVersion.GitVersion }} {{ (deepCopy .Capabilities).KubeVersion }}
{{ .Capabilities.APIVersions }} {{ .Capabilities.Copy.APIVersions.Has "lifecycle.k8s.io/v1alpha1" }}
{{ omit (toJson .Capabilities.HelmVersion | fromJson) "go_version" }}
{{ .Capabilities.HelmVersion.KubeClientVersion }}
{{ regexReplaceAll "go1[0-9.]*" (print .Capabilities) "" }}
{{ typeOf .Chart }} {{ kindOf .Chart }} {{ .Chart }} {{ printf "%+v" .Chart }}
{{ printf "%#v" .Chart }}
{{ toJson .Chart }} {{ toYaml .Chart }} {{ toYamlPretty .Chart }} {{ toToml .Chart }}
{{ .Chart.Metadata.Name }} {{ typeOf .Chart.Metadata }} {{ toJson .Chart.Metadata }}
{{ .Chart.Absent }}
{{ .Chart.name }}
{{ index .Chart "Name" }}
{{ hasKey .Chart "Name" }}
{{ len .Chart }}
{{ range .Chart }}x{{ end }}
{{ empty .Chart }} {{ default 1 .Chart.Keywords }} {{ deepEqual .Chart .Chart }} {{ (deepCopy .Chart).Name }}
{{ eq .Chart .Chart }}
{{ typeOf .Chart.Keywords }} {{ typeOf .Chart.Maintainers }} {{ typeOf .Chart.Dependencies }} {{ typeOf .Chart.Annotations }}
{{ toJson .Chart.Keywords }} {{ toYaml .Chart.Maintainers }} {{ toJson .Chart.Dependencies }} {{ toJson .Chart.Annotations }}
{{ (merge (dict) .).Chart.Name }} {{ (merge (deepCopy .) (dict "Chart" .Chart)).Chart.Name }}
{{ (mergeOverwrite (dict "Chart" .Chart) (dict "Chart" .Chart)).Chart.Name }}
{{ (mergeOverwrite (dict "Chart" (deepCopy .Chart)) (dict "Chart" (dict "Name" "other"))).Chart.Name }}
{{ (merge (dict "Chart" (dict "Name" "other")) (dict "Chart" .Chart)).Chart.Name }}
{{ (mergeOverwrite (dict "Chart" (dict "Name" "other")) (dict "Chart" .Chart)).Chart.Name }}
{{ mustToYaml 1 }}
{{ mustToToml (dict "a" 1) }}
{{ mustToJson (dict "a" 1) }}
{{ if false }}{{ durationDays 1 }}{{ end }}
{{ tpl "{{ if false }}{{ mustToYaml }}{{ end }}" . }}
