{{ $s := "<>&\"\\/\b\f\n\r\t\v\x7f é\u2028\xff\ufffd" }}{{ toJson $s }} {{ toRawJson $s }} {{ toJson (dict $s 1) }}
{{ toJson (list 1e20 1e21 1e-6 1e-7 1.5e-10 (float64 "-0") 100.0 9007199254740993 nil (fromJson "null") (fromJsonArray "null")) }}
{{ toPrettyJson (dict "b" (list 1 (list) (dict "c" (dict))) "a" "<") }} {{ mustToPrettyJson (list) }}
{{ toJson (list (semver "v1.2") (toDate "2006" "2020") (toDate "2006" "2020").Month .Capabilities.KubeVersion) }}
{{ toJson (float64 "nan") }}|{{ toPrettyJson (list 1i) }}|
{{ $d := dict }}{{ $_ := set $d "d" (list $d) }}{{ toJson $d }}|
{{ mustToJson (float64 "inf") }}
{{ mustToPrettyJson 1i }}
{{ toRawJson 1i }}
{{ mustToRawJson 1i }}
{{ fromJson `{"a": 1, "b": [true, null, -0, 1E2], "a": {"": 12345678}}` | printf "%#v" }}
{{ mustFromJson `"\u00e9\ud83d\ude00\ud83d\u0041\ude00\/"` | printf "%+q" }} {{ mustFromJson "\"\xff\"" | printf "%+q" }} {{ mustFromJson " 1 " }}
{{ range list "" " " "null" "1" "1e999" `"a"` "true" "[]" "{}" `{"a":1e999,"b":1}` "[1e999]" }}{{ fromJson . | toJson }} {{ fromJsonArray . | toJson }} {{ end }}
{{ range list "{" "{a" `{"a"` `{"a" 1` `{"a":1 2` `{"a":1,}` "[1,]" "[1 2" "{} x" "'" "é" "\ufeff{}" "01" }}{{ (fromJson .).Error }}|{{ end }}
{{ range list "-" "-a" "1." "1e+" "tru" "nul\"" "\"a" "\"\n" `"\` `"\x"` `"\u12` `"\ud83d\u12g"` }}{{ (fromJson .).Error }}|{{ end }}
{{ mustFromJson "{" }}
{{ mustFromJson "[1e999]" }}
