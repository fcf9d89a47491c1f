{{ toToml (dict "z" 1 "t" (list (dict "a" (dict "b" (list (dict) (dict "c" 1)))) (dict)) "e" (dict) "n" nil "" (dict "a b" 1)) }}
{{ toToml (dict "l" (list 1 (dict "t" (dict "a" 1) "b" 2 "z" (list (dict))) (dict "a" 1 "n" nil) (list (dict)))) }}
{{ range list 1 1.0 "a\x00\v\xff" true (list 1 "a") (list) (list (dict)) (fromJson "null") (fromJsonArray "null") 1i (dict "a" 1i) (list (list nil)) }}{{ toToml . }}|{{ end }}
{{ $t := toDate "2006" "2020" }}{{ toToml (dict "t" $t "d" ((dateModify "90s" $t).Sub $t) "m" $t.Month "v" (semver "1.2") "k" .Capabilities.KubeVersion) }}
{{ toToml nil }}
{{ mustToToml (list (dict)) }}
{{ fromToml "a = [0x1F, 0o17, 0b11, +1_000, -0, 1e3, -inf, nan, [], {b.c = 1}]\n[[t]]\n[[t]]\n[t.u]\nx = true" | printf "%#v" }}
{{ fromToml "a = \"\\e\\x41\\u00e9\\U0001F600\\\"\"\nb = 'c:\\d'\nc = '''\n'a'\r\n'''''\nd = \"\"\"a\\ \n  b\"\"\"\"\n\"\" = 1\n'e f' . g = 2" | toJson }}
{{ fromToml "\ufeffa = { # c\n b = 1,\n c = [\n1, # c\n],\n}\r\n" | toJson }}
{{ $d := fromToml "a = 1979-05-27T07:32:00Z\nb = 1979-05-27 07:32:00.5-07:00\nc = 1979-05-27t07:32\nd = 1979-05-27\ne = 07:32:00.25\nf = 07:32" }}{{ $d }} {{ toJson $d }} {{ toToml $d }} {{ typeOf $d.d }}
# Helm accepts these, though the standard does not.
{{ range list "a.b = 1\n[a]\nc = 2" "a = {b = 1}\na.c = 2" "a = {}\n[a.b]" "a.b = 1\na = 2" "a.b = 1\na = [2]" "a = [1]\na.b = 2" }}{{ fromToml . | toJson }}{{ end }}
{{ range list "a = 1\na = 2" "[a]\n[a]" "[a]\n[[a]]" "[[a]]\n[a]" "a = 1\n[a.b]" "a = 1\na.b = 2" "a = 1\na.b.c = 2" "a = {b = 1, b = 2}" }}{{ (fromToml .).Error }}|{{ end }}
{{ range list "a" "a\n" "a: 1" "= 1" "a. = 1" "a =" "a =\n" "a = b" "a = 1 2" "[" "[a" "[a\n" "[[a]" "[a.]" "é = 1" "a = \x01" "\x00" "# \xff" }}{{ (fromToml .).Error }}|{{ end }}
{{ range list "[1" "[1 2]" "[,]" "{a = 1" "{a = 1 b}" "\"a" "'a\n'" "'''a" "\"\\q\"" "\"\\u12\"" "\"\\ud800\"" "\"\\ \"" "''''''''''" }}{{ (fromToml (print "[t]\nk = " .)).Error }}|{{ end }}
{{ range list "01" "1__0" "1_" "0x" "-0x1" "+" "+i" ".5" "1." "1.e2" "01.5" "1e" "1e999" "9223372036854775808" "2020-13-01" "7:32" "2020-01-01T" }}{{ (fromToml (print "k = " .)).Error }}|{{ end }}
{{ range list "a.b = 1\na = [{}]" "t = {a = [1], a.b = 2}" }}{{ fromToml . | keys }}{{ end }}
