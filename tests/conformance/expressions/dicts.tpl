{{ list (dict) (dict "a") (dict 1 2 nil 3 (list 1) 4 "1" 5) | printf "%#v" }}
{{ $d := dict "a" nil }}{{ get $d "a" | printf "%#v" }} {{ get $d "b" | printf "%#v" }} {{ hasKey $d "a" }} {{ hasKey $d "b" }}
{{ $d := dict "a" 1 "b" 2 }}{{ set $d "c" 3 }} {{ unset $d "a" }} {{ unset $d "z" }} {{ $d }}
{{ list (get nil "a") (hasKey nil "a") (unset nil "a") (keys nil) (values nil) (pick nil "a") (omit nil "a") (pluck "a" nil) | printf "%#v" }}
{{ set nil "a" 1 }}
{{ keys (dict "b" 1 "a" 2) (dict "a" 3) | sortAlpha }} {{ keys | printf "%#v" }} {{ values (dict "a" 1 "b" 2) | sortAlpha }}
{{ pluck "a" (dict "a" 1) (dict) (dict "a" nil) | printf "%#v" }}
{{ $d := dict "a" (dict) "b" 2 "c" nil }}{{ pick $d "c" "a" "a" "z" }} {{ omit $d "b" "z" }} {{ $_ := set (omit $d).a "x" 1 }}{{ $_ := set (omit $d) "y" 1 }}{{ $d }}
{{ $d := dict "a" (dict "b" nil "c" 0) }}{{ dig "a" "b" "d" $d | printf "%#v" }} {{ dig "a" "c" "d" $d }} {{ dig "a" "z" "y" "d" $d }}
{{ dig "a" (dict) }}
{{ dig "z" 1 "d" (dict) }}
{{ dig "a" "b" "d" (dict "a" nil) }}
{{ dig "a" "_0" "d" (dict "a" (split "," "x")) }}
{{ dig "a" "d" .Values }}
# Every pairing of an old and a new value
{{ $all := list nil 0 1 0i false true "" "a" (list) (list 1) (rest (list)) (dict) (dict "x" 1) (dict "x" 0 "y" 2) }}{{ range $old := $all }}{{ range $new := $all }}{{ merge (deepCopy (dict "k" $old)) (dict "k" $new) | printf "%#v" | replace "interface {}" "" }} {{ end }}{{ end }}
{{ $all := list nil 0 1 0i false true "" "a" (list) (list 1) (rest (list)) (dict) (dict "x" 1) (dict "x" 0 "y" 2) }}{{ range $old := $all }}{{ range $new := $all }}{{ mergeOverwrite (deepCopy (dict "k" $old)) (dict "k" $new) | printf "%#v" | replace "interface {}" "" }} {{ end }}{{ end }}
{{ merge (dict) (dict "a" nil "b" (dict "c" nil)) }} {{ mustMergeOverwrite (dict) (dict "a" nil) }} {{ mustMerge (dict "a" 1) (dict "a" 2 "b" 2) (dict "b" 3 "c" 3) }}
{{ list (merge nil) (merge nil nil) (merge nil (dict)) (merge nil (dict "a" 1)) (merge (dict) nil) | printf "%#v" }}
{{ merge (dict "k" (unset nil "")) (dict "k" (dict "a" 1)) }} {{ mergeOverwrite (dict "k" (dict "a" 1)) (dict "k" (unset nil "")) }}
# Nested maps are shared, so a later source changes an earlier one
{{ $first := dict "m" (dict "a" 1) }}{{ merge (dict) $first (dict "m" (dict "b" 2)) }} {{ $first }}
{{ $old := dict }}{{ $new := dict }}{{ $d := merge (dict "m" $old) (dict "m" $new) }}{{ $_ := set $d.m "a" 1 }}{{ $old }} {{ $new }}
{{ $old := dict }}{{ $new := dict "b" 2 }}{{ $d := merge (dict "m" $old) (dict "m" $new) }}{{ $_ := set $d.m "a" 1 }}{{ $old }} {{ $new }}
{{ $d := dict "a" (dict "b" 0) }}{{ merge $d $d }} {{ merge $d (dict "a" $d) | keys }}
# Other map types and structs
{{ merge (dict "m" (dict "a" 1)) (dict "m" (split "," "x")) | printf "%#v" }}
{{ merge (dict "m" (split "," ",b")) (dict "m" (split "," "x,y,z")) | printf "%#v" }}
{{ merge (dict "m" (split "," "a")) (dict "m" (dict "_0" "b" "n" nil)) }}
{{ merge (dict "m" (split "," "a")) (dict "m" (dict "_1" "b")) }}
{{ merge (dict "m" (split "," "a")) (dict "m" (dict "_0" (list))) }}
{{ mergeOverwrite (dict "m" (split "," "a")) (dict "m" (dict "_0" "b")) }}
{{ merge (dict "v" (semver "1.0.0")) (dict "v" (semver "2.0.0")) }} {{ mergeOverwrite (dict "v" (semver "1.0.0")) (dict "v" (semver "2.0.0")) }}
{{ merge (dict "v" (semver "1.0.0")) (dict "v" (dict "a" 1)) | printf "%#v" }} {{ mergeOverwrite (dict "v" (semver "1.0.0")) (dict "v" (dict "a" 1)) }}
{{ mustMerge (dict "v" (semver "1.0.0")) (dict "v" (dict "a" 1)) }}
{{ merge (dict "v" (dict "a" 1)) (dict "v" (semver "1.0.0")) }} {{ merge (dict "v" (dict)) (dict "v" (semver "1.0.0")) }}
{{ merge (dict "v" .Capabilities.KubeVersion) (dict "v" (dict "a" 1)) }}
{{ (merge (dict "extra" 1) $).Capabilities.KubeVersion.Minor }} {{ (mergeOverwrite (deepCopy $) $ (dict "Values" (dict "a" 1))).Values | typeOf }}
# deepCopy
{{ $d := dict "l" (list (dict "a" 1)) }}{{ $copy := deepCopy $d }}{{ $_ := set (first $copy.l) "a" 2 }}{{ $d }} {{ $copy }}
{{ $shared := dict }}{{ $copy := mustDeepCopy (dict "a" $shared "b" $shared) }}{{ $_ := set $copy.a "x" 1 }}{{ $copy }}
{{ deepCopy (list nil 1 1.5 "a" (rest (list)) (unset nil "") (until 2) (split "," "a")) | printf "%#v" }} {{ deepCopy .Values | typeOf }}
{{ deepCopy nil }}
# A copy loses unexported fields, except those of a time
{{ deepCopy (semver "1.2.3-a") }} {{ deepCopy (dict "v" (semver "1.2.3")) }} {{ (deepCopy (toDate "2006" "2020")).Year }}
{{ $copy := (deepCopy $).Capabilities }}{{ $copy.KubeVersion }} {{ toString $copy.KubeVersion }} {{ $copy.KubeVersion.GitVersion }} {{ $copy.APIVersions.Has "v1" }}
