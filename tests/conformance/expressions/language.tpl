# Delimiters, trimming and comments
a {{- 1 -}} b {{-	2	-}} c {{-3}} {{ 4  -}} d
{{ 3-}}
a {{- /* c */ -}} b {{/* }} */}} c {{/**/}}d
{{/*/}}
{{ /* c */ }}
{{/* c */ }}
{{/* c */  -}}
{{- -}}
{{}}
{{{ 1 }}}
{ {{ 1 }}} }} {
{{ "}}" }} {{ `{{` }} {{ '}' }}
{{ 1 | }} {{ (2 | ) }}
{{ 1 | | print }}
{{ | print }}
{{ print 1"a" }}
{{ print(1) }}
{{ print (1)(2) }}
{{ (print 1)|print|print 2 }}
{{ ((((1)))) }} {{ ( 1 ) }}
{{ (1 }}
{{ 1) }}
{{ () }}
{{ print 1, 2 }}
# Literals
{{ 0x_1F }} {{ 0b101 }} {{ 0o17 }} {{ 017 }} {{ 1_000 }} {{ +5 }} {{ -0 }} {{ .5 }} {{ 5. }} {{ 1e3 }} {{ 0x1p-2 }} {{ 0x1e }} {{ 09.5 }}
{{ typeOf -0x1e }} {{ typeOf 0x1e }} {{ typeOf 1e0 }} {{ typeOf 'e' }} {{ typeOf 1i }} {{ -0.0 }} {{ 1E+2 }}
{{ 1+2i }} {{ -1.5-0.5i }} {{ 0i }} {{ repeat 2+0i "a" }} {{ if 0i }}t{{ else }}f{{ end }}
{{ 1+2 }}
{{ 08 }}
{{ 1x }}
{{ 1e999 }}
{{ - }}
{{ 1__0 }}
{{ 99999999999999999999 }}
{{ if false }}{{ 18446744073709551615 }}{{ end }}unreached
{{ print 18446744073709551615 }}
{{ -9223372036854775808 }} {{ 9223372036854775807 }} {{ round 1.26 1 18446744073709551615 }}
{{ 'a' }} {{ '\n' }} {{ '\'' }} {{ '"' }} {{ '\xff' }} {{ '\377' }} {{ '\u00e9' }} {{ 'é' }} {{ '\U0001F600' }} {{ repeat '\x02' "x" }}
{{ 'ab' }}
{{ '' }}
{{ '\"' }}
{{ "\a\b\f\n\r\t\v\\\"\x41\101\u00e9\U0001F600é" }}
{{ "\'" }}
{{ "\q" }}
{{ "\400" }}
{{ "\ud800" }}
{{ "\x4" }}
{{ "open }}
{{ `open }}
{{ "a".b }}
{{ 1.5.a }}
{{ true.a }}
{{ nil }}
{{ nil | print }}
{{ print nil }} {{ list nil }} {{ hasKey nil "a" }} {{ not nil }}
{{ upper nil }}
{{ repeat 1e1 "a" }} {{ trunc -2.0 "abc" }} {{ round 2.5 0 1 }}
{{ repeat 1.5 "a" }}
{{ upper 1 }}
{{ ternary 1 2 1 }}
{{ if false }}{{ upper 1 }}{{ upper }}{{ 1 2 }}{{ nil }}{{ and }}{{ end }}unreached
# Variables
{{ $a:=1 }}{{ $a =2 }}{{ $a }}{{ $1 := 3 }}{{ $1 }}{{ $é := 4 }}{{ $é }}{{ $_ := 5 }}{{ $_ }}
{{ $a := 1 }}{{ $a=2 }}
{{ $a = 1 }}
{{ if false }}{{ $a = 1 }}{{ $a }}{{ end }}unreached
{{ $a := $a }}
{{ $a := 1 }}{{ $a := add $a 1 }}{{ if true }}{{ $a := add $a 1 }}{{ $a }}{{ $a = 9 }}{{ end }}{{ $a }}
{{ if true }}{{ $a := 1 }}{{ else }}{{ $a }}{{ end }}unreached
{{ if false }}{{ $a := 1 }}{{ else }}{{ $a }}{{ end }}
{{ $a := 0 }}{{ if false }}{{ $a := 1 }}{{ else }}{{ $a }}{{ end }}
{{ if $a := 0 }}{{ else if $b := 0 }}{{ else }}{{ $a }}{{ $b }}{{ end }}
{{ if $a := 1 }}{{ end }}{{ $a }}
{{ print ($a := 2) $a }}{{ $a }} {{ ($a = 3) }}{{ $a }}
{{ $a := 1 }}{{ or false ($a := 3) }} {{ $a }}
{{ $a := 1 }}{{ and false ($a = 2) }} {{ $a }}
{{ $ = 5 }}{{ $ }} {{ kindOf . }}
{{ $a, $b := 1 }}
{{ $a := }}
{{ $a : = 1 }}
{{ $a := 1 }}{{ $a 2 }}
{{ $a := 1 }}{{ 2 | $a }}
{{ $a := .Values.gone }}{{ $a.x.y }} {{ $a }}
# Fields
{{ (dict "a" (dict "b" 1)).a.b }} {{ dict.a }} {{ (.Release).Name }} {{ $.Release.Name }} {{ ($).Release.Name }}
{{ (dict "a" nil).a.b }}
{{ ((dict "a" nil).a).b }} {{ (index (dict) "a").b }} {{ (or nil nil).b }} {{ (first list).a }}
{{ (dict "a" 1).a.b }}
{{ (dict "a" 1).a 2 }}
{{ (.Values.gone).x 2 }} {{ 3 | (.Values.gone).x }}
{{ .Release.Name. }}
{{ .Release..Name }}
{{ ..Release }}
{{ .a-b }}
{{ 1 | . }}
{{ 1 | 2 }}
{{ 1 | (print) }}
{{ .Capabilities.KubeVersion.normalizedVersion }}
{{ .Capabilities.Nothing }}
{{ .Capabilities.KubeVersion.Major 1 }}
{{ "v1" | .Capabilities.APIVersions.Has }} {{ .Capabilities.APIVersions.Has ("apps/v1") }} {{ .Capabilities.KubeVersion.String }}
{{ .Capabilities.APIVersions.Has }}
{{ .Capabilities.APIVersions.Has 1 }}
{{ .Capabilities.KubeVersion }} {{ with .Capabilities.KubeVersion }}{{ . }} {{ .GitVersion }}{{ end }} {{ .Capabilities.Copy.KubeVersion.Minor }}
{{ (dict "k" .Capabilities.KubeVersion).k }} {{ default 1 .Capabilities.KubeVersion }} {{ print .Capabilities.KubeVersion }}
{{ (default 1 .Capabilities.KubeVersion).GitVersion }}
{{ .Template.BasePath }} {{ (.Table "Release").Name }} {{ .PathValue "Release.Name" }} {{ typeOf .AsMap }} {{ typeOf .Template }} {{ .Values.YAML }}
{{ .PathValue "Release" }}
{{ .Table "Nothing" }}
{{ .Chart.Annotations.a | typeOf }} {{ .Files.a | typeOf }} {{ .Chart.Nothing }} {{ .Chart.Annotations | toJson }}
# and, or
{{ and 1 0 (fail "x") }} {{ or 0 "" 2 (fail "x") }} {{ 3 | and 1 2 }} {{ 3 | or 0 }} {{ 3 | or 1 }} {{ 3 | and }} {{ or nil }}
{{ or "a" ("b" | nindent 1) }} {{ and "a" ("b" | nindent 1) }} {{ or .Values.gone .Values.gone | default 7 }}
{{ hasKey (or .Values.gone .Values.gone) "a" }} {{ .Values.gone | keys }} {{ .Values.gone | merge (dict) }}
{{ and }}
{{ print and }}
# Blocks
{{ if 0 }}a{{ else if 0 }}b{{ else if 1 }}c{{ else }}d{{ end }} {{ with 0 }}a{{ else with "" }}b{{ else with 3 }}{{ . }}{{ else }}d{{ end }}
{{ with 1 }}{{ with 0 }}{{ else }}{{ . }}{{ end }}{{ with 2 }}{{ . }}{{ end }}{{ . }}{{ end }}
{{if(1)}}a{{else}}b{{end}}{{with$a:=1}}{{end}}
{{if(1)}}a{{else}}b{{end}}{{with.Release}}{{.Name}}{{end}}
{{ if 0 }}{{ else with 1 }}{{ end }}
{{ range list }}{{ else if 1 }}{{ end }}
{{ range list }}{{ else range list }}{{ end }}
{{ if 1 }}{{ else }}{{ else }}{{ end }}
{{ if 1 }}{{ end 1 }}
{{ else }}
{{ if 1 }}
{{ print if }}
{{ range $i, $e := list "a" "b" }}{{ $i }}{{ $e }}{{ . }}{{ end }} {{ range $e := dict "b" 1 "a" 2 }}{{ $e }}{{ end }}
{{ $i := 9 }}{{ $e := 9 }}{{ range $i, $e = list "a" "b" }}{{ end }}{{ $i }}{{ $e }}{{ range $e = list }}{{ end }}{{ $e }}
{{ range $i, $e := list }}{{ else }}{{ $i }}{{ $e }}{{ end }} {{ range nil | list | rest }}{{ else }}none{{ end }}
{{ range $i, $e := list }}{{ else }}{{ $i }}{{ $e }}{{ end }} {{ range .Values.gone }}{{ else }}none{{ end }}
{{ range $a, $b, $c := list }}{{ end }}
{{ range $a, 1 }}{{ end }}
{{ $b := list 1 2 }}{{ range $a, $b }}{{ $a }}{{ end }}
{{ range 3 }}{{ . }}{{ typeOf . }}{{ end }}{{ range add 1 1 }}{{ typeOf . }}{{ end }}{{ range -1 }}{{ else }}none{{ end }}
{{ range $i, $e := 3 }}{{ end }}
{{ range "abc" }}{{ end }}
{{ range true }}{{ end }}
{{ range list nil }}{{ .a }}{{ end }}
{{ range $e := list nil }}{{ $e.a }}{{ end }}
{{ range $e := list nil }}{{ (.).a }} {{ $f := $e }}{{ $f.a }} {{ . }} {{ hasKey (.) "a" }} {{ with . }}{{ else }}e{{ end }}{{ end }}
{{ range list nil }}{{ hasKey . "a" }}{{ end }}
{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ with eq . 3 }}{{ break }}{{ end }}{{ . }}{{ else }}none{{ end }}
{{ range until 2 }}{{ range list }}{{ else }}x{{ continue }}{{ end }}y{{ end }}
{{ range until 2 }}{{ range list }}{{ else }}x{{ break }}{{ end }}y{{ end }}
{{ range list }}{{ else }}{{ break }}{{ end }}
{{ range until 2 }}{{ break 1 }}{{ end }}
{{ $d := dict "a" 1 "b" 2 }}{{ range $k, $v := $d }}{{ $_ := unset $d "b" }}{{ $_ := set $d "c" 3 }}{{ $k }}{{ $v }}{{ end }}
{{ range $e := until 2 }}{{ $e = 7 }}{{ . }}{{ $e }}{{ end }}
# Templates and tpl
{{ block "language.a" 1 }}<{{ . }}{{ $ }}>{{ end }}{{ template "language.a" }}{{ template `language.a` 2 | add 1 }}{{ include "language.a" nil }}
{{ $a := 1 }}{{ block "language.b" 1 }}{{ $a }}{{ end }}
{{ range until 2 }}{{ block "language.c" 1 }}{{ break }}{{ end }}{{ end }}
{{ block "language.d" }}{{ end }}
{{ define "language.e" }}{{ end }}
{{ template .Release.Name }}
{{ template "language.none" }}
{{ if false }}{{ template "language.none" }}{{ end }}unreached
{{ block "language.f" 0 }}{{ end }}{{ template "language.f" $a := 4 }}{{ $a }} {{ 1 | include "language.f" | len }}
{{ block "language.g" "a\nb" }}{{ . }}{{ end }}|{{ include "language.g" "c\nd" | nindent 2 }}|{{ indent 1 (include "language.g" "") }}|{{ nindent 0 "" }}
{{ block "language.h" "" }}{{ . }}{{ end }}{{ include "language.h" "a" | indent -1 }}
{{ include 1 . }}
{{ include "a" }}
{{ tpl "" . }}|{{ tpl " " . }}|{{ tpl "a<no value>b{" . }}|{{ tpl "{{ . }}" nil }}|{{ 2 | tpl "{{ . }}" }}|{{ tpl "<no <no value>value>" . }}
{{ tpl `{{ tpl "{{ add . 1 }}" . }}` 1 }} {{ tpl `{{ define "t" }}1{{ end }}{{ tpl "{{ template \"t\" }}" . }}` . }}
{{ block "language.i" . }}outer{{ end }} {{ tpl `{{ define "language.i" }}inner{{ end }}{{ template "language.i" }}` . }} {{ template "language.i" }}
{{ block "language.j" . }}outer{{ end }} {{ tpl `{{ define "language.j" }} {{ end }}{{ template "language.j" }}` . }}
{{ tpl `{{ define "language.k" }}1{{ end }}` . }}{{ template "language.k" }}
{{ tpl `{{ define "t" }}1{{ end }}{{ define "t" }}2{{ end }}` . }}
{{ tpl `{{ define "t" }} {{ end }}{{ define "t" }}2{{ end }}{{ define "t" }}{{/* */}}{{ end }}{{ template "t" }}` . }}
{{ tpl `{{ if . }}{{ template "gotpl" (sub . 1) }}{{ . }}{{ end }}` 3 }}
{{ tpl "{{" . }}
{{ tpl .Values.gone . }}
{{ required "m" 0 }} {{ required "m" false }} {{ required "m" list }} {{ lookup "v1" "Secret" "" "" }} {{ getHostByName "localhost" }}
{{ required "needs a value" "" }}
{{ $x := "outer" }}{{ or true ($x := "inner") }} {{ $x }}
{{ or true ($x := "inner") }} {{ $x }}
{{ or true ($x := "inner") }} {{ $x = 1 }}
{{ $x := 0 }}{{ range list true false true }}{{ or . ($x := 5) }}{{ $x = add1 $x }}{{ $x }},{{ end }}{{ $x }}
{{ $x := 0 }}{{ range list 0 1 2 }}{{ and . ($x := 1) (gt . 1) ($x := 2) }}{{ $x }},{{ end }}
{{ $x := 0 }}{{ range list 0 1 }}{{ or (and . ($x := 1)) (and . ($x := 2)) $x }}{{ or true ($x := 3) }}{{ $x }},{{ end }}
{{ $x := 0 }}{{ if or true ($x := 1) }}{{ range $x = list 7 8 }}{{ $x }}{{ end }}{{ end }} {{ $x }}
{{ $x := 0 }}{{ if or false ($x := 1) }}{{ range $x = list 7 8 }}{{ $x }}{{ end }}{{ end }} {{ $x }}
{{ $x := 0 }}{{ 3 | or 0 (and 0 ($x := 1)) ($y := $x) | print }} {{ $x }} {{ $y }}
