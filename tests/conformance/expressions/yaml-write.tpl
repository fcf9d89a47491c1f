# toYaml, then toYamlPretty.
# Strings that would read as something else are quoted.
{{ $v := list "" "y" "No" "on" "~" "null" "true" "1" "1.5" "1e3" "0x1F" "0o7" "0o-7" "0b-1" "1_0" ".inf" ".5" "1.2.3" "100m" "<<" "=" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "1:30" "1:60" "-1:30.5" "2001-01-01" "2001-2-29" "2000-2-29" "2001-1-1 1:2:3" "2001-01-01T10:00:00+01:00" "2001-01-01T10:00:00" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "-" "- a" "-a" "?" "? a" ":" ":a" "a:" "a: b" "a:b" "a #b" "a#b" "#a" "---x" "..." " a" "a " "*a" "&a" "!a" "|" ">a" "%a" "@a" "`a" "[a" "a]" "a,b" "it's" "'a'" "\"a\"" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Characters.
{{ $v := list "é日本" "😀" "a\tb" "a\rb" "\u0000\u0007\u001b" "\u00a0" "\ufeffa b" "a\ufeff" "<&>" "a\\b" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "a\u2028b" "a \u2028b" "a\u2028" "a\nb\u2029c" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "a\u0085b" "a \u0085\u0085 b" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "a\u0085--- b" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "a\u007f" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "\u0090" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "\uffff" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list "a\xff\xe2\x80b" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (repeat 60 "\xff") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Several lines.
{{ $v := list "a\nb" "a\n" "a\n\n" "\n" "\na" " a\nb" "a \nb" "a\n b" "a\nb " "a\n\tb" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := print "a\nb\n" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := print "a\n\n" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a" (dict "b" "x\n" "c" "y\n\n") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# toYaml folds at the first lone space after column 80.
{{ $v := dict "key" (repeat 30 "word " | trim) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := repeat 30 "wörd " | trim }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (list (repeat 30 "it's: ")) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (repeat 30 "two  spaces\t") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (repeat 30 "a  b" | trim) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 100 "k") "a b c" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 25 "key ") 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Long and odd keys.
{{ $v := dict (repeat 128 "k") 1 (repeat 129 "k") (list 1 2) (repeat 130 "k") (dict "a" 1 "b" 2) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 40 "key ") "x" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "" 1 "a\nb" 1 "1" 1 "no" 1 "<<" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a\u0085b" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "\xfe" 1 "\xff" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 1022 "k") 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 1023 "k") 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict (repeat 171 "<") 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Keys are in natural order.
{{ $v := dict "a10" 1 "a9" 1 "a09" 1 "a" 1 "A" 1 "_x" 1 "-x" 1 "1" 1 "b" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a1b" 1 "a1-" 1 "a1" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a100" 1 "a19" 1 "a101" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "é" 1 "z" 1 "中" 1 "٣" 1 "²" 1 "ा" 1 "9" 1 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Numbers.
{{ $v := list 1 -1 1.0 1.5 1e6 1e20 1e21 1e-5 1e-7 0.0001 123456789.5 9223372036854775807 }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list 9223372036854775808.0 -9223372036854775808.0 12345678901234567890.0 (float64 "-0") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (float64 "NaN") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (float64 "-Inf") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Collections.
{{ $v := list (list) (dict) (list (list 1 2) (dict "a" (list 1) "b" nil)) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a" (list (dict "b" (list 1))) "c" (dict) "d" (list) }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict "a" (rest list) "b" (regexFindAll "x" "" -1) "c" (until 2) "d" (split "," "p,q") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := .Values.missing }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := true }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := "text" }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := dict }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Structs.
{{ $v := list (semver "1.2.3-rc+1") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (toDate "2006-01-02T15:04:05Z07:00" "2020-01-02T03:04:05Z") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := list (toDate "2006-01-02" "2020-03-02").Month }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := .Capabilities.KubeVersion }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := .Release }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
{{ $v := .Chart }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
# Failures.
{{ toYaml (list 1i) }}
{{ toYamlPretty (list 1i) }}
{{ mustToYaml (dict "a" 1) }}
{{ mustToYaml (float64 "NaN") }}
{{ mustToYaml "\x7f" }}
# More structs, and bytes.
{{ $v := .Capabilities.HelmVersion }}{{ regexReplaceAll ":.*" (print (toYaml $v) "\n" (toYamlPretty $v)) "" | toJson }}
{{ $v := (toDate "2006" "2020").UTC }}{{ toYaml (list $v.Location ($v.Sub ($v.AddDate 0 0 1))) | toJson }} {{ toYamlPretty (list $v.Location ($v.Sub ($v.AddDate 0 0 1))) | toJson }}
{{ $v := list (.Files.GetBytes "none") (.Files.Glob "none") }}{{ toYaml $v | toJson }} {{ toYamlPretty $v | toJson }}
