{{ print }}|{{ print 1 2 "a" 3 nil nil "b" "c" (list) 1.5 }}|{{ println }}|{{ println "a" 1 nil }}
{{ html "<a href='x'>&\"\x00\xff" }} {{ html 1 2 nil (list "<") }} {{ html }}
{{ js "\\'\"<>&=\n\x7f é\u00a0\u2028\xff\U000e0001" }} {{ js nil 1 }}
{{ urlquery "a b+c/d?é~-_.*\xff" }} {{ urlquery 1 2 }} {{ urlquery (semver "1.0.0+a") }}
{{ not nil }} {{ not 0.0 }} {{ not (list) }} {{ not "a" }} {{ not (semver "0.0.0") }}
{{ len "é" }} {{ len (list 1) }} {{ len (dict) }} {{ len (fromJson "null") }}
{{ len nil }}
{{ len 1 }}
{{ index (list 1 (dict "a" "xy")) 1 "a" 1 }} {{ index (dict) "a" | kindOf }} {{ index (split "," "a") "x" | quote }} {{ index 5 }}
{{ index (list 1 2) (add 0 1) }} {{ index (until 99) (index "a" 0) }}
{{ index nil }}
{{ index (dict) "a" "b" }}
{{ index (dict) 1 }}
{{ index (dict) nil }}
{{ index (list 1) 1 }}
{{ index (list 1) -1 }}
{{ index (list 1) 0.0 }}
{{ call "a" }}
{{ eq 1 (int64 1) }} {{ eq 97 (index "a" 0) }} {{ eq "a" "b" "a" 1 }} {{ eq 1i 1i }} {{ ne true false }}
{{ eq nil nil }} {{ eq nil 0 }} {{ eq (dict) nil }} {{ eq nil (fromJson "null") }} {{ eq (list) (fromJsonArray "null") }}
{{ $v := semver "1.0.0" }}{{ eq $v $v }} {{ eq $v (semver "1.0.0") }} {{ eq .Capabilities.KubeVersion .Capabilities.KubeVersion }}
{{ eq (toDate "2006" "2020") (toDate "2006" "2020") }} {{ eq (toDate "2006" "2020") (toDate "2006" "2021") }}
{{ eq 1 }}
{{ eq 1 1.0 }}
{{ eq "a" 1 "a" }}
{{ eq (list) (list) }}
{{ eq (dict) (dict) }}
{{ eq (fromJson "null") (list) }}
{{ lt "a" "b" }} {{ le 1 1 }} {{ gt 1.5 1.0 }} {{ ge -1 (index "a" 0) }} {{ lt "\xff" "é" }}
{{ $n := float64 "nan" }}{{ lt $n 1.0 }} {{ le $n 1.0 }} {{ gt $n 1.0 }} {{ ge $n 1.0 }} {{ eq $n $n }}
{{ lt 1 1.5 }}
{{ lt true false }}
{{ ge nil 1 }}
