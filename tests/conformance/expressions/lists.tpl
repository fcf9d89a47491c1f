# Defaults
{{ range list nil 0 0.0 0i "" false (list) (dict) 1 " " true (list nil) (semver "0.0.0") }}{{ empty . }}:{{ default "d" . }} {{ end }}
{{ default "d" }} {{ default "d" "" "later" }} {{ default nil nil | printf "%#v" }}
{{ coalesce | printf "%#v" }} {{ coalesce 0 "" | printf "%#v" }} {{ coalesce nil 0 "a" "b" }}
{{ all }} {{ any }} {{ all 1 "" }} {{ all 1 "a" }} {{ any 0 nil }} {{ any 0 1 }} {{ ternary "y" "n" true }} {{ ternary "y" nil false | printf "%#v" }}
{{ ternary "y" "n" "true" }}
# Types, and nil against empty
{{ list (list) (tuple 1) (rest (list)) (rest (list 1)) (initial (list)) (initial (list 1)) (reverse (list)) (compact (list)) (uniq (list)) (without (list)) | printf "%#v" }}
{{ list (concat) (concat (list) (list)) (concat (until 2)) (concat (list 1) (splitList "," "a,b") (list nil)) | printf "%#v" }}
{{ $l := splitList "," "a,,b,a" }}{{ list (append $l 1) (push $l nil) (prepend $l 1) (rest $l) (initial $l) (reverse $l) (compact $l) (uniq $l) (without $l "a" "") (slice $l 1 3) | printf "%#v" }}
{{ $l := until 4 }}{{ list (mustAppend $l 1) (mustPush $l 1) (mustPrepend $l 1) (mustFirst $l) (mustLast $l) (mustRest $l) (mustInitial $l) (mustReverse $l) (mustCompact $l) (mustUniq $l) (mustWithout $l 1) (mustHas 1 $l) (mustSlice $l 2) (mustChunk 3 $l) | printf "%#v" }}
{{ $b := (semver "1.2.1").MarshalText }}{{ list (first $b) (uniq $b) (slice $b 1 3) (has 49 $b) (has (first $b) $b) (sortAlpha $b) | printf "%#v" }}
{{ first (list) | printf "%#v" }} {{ last (list) | printf "%#v" }} {{ first (list 1 2) }} {{ last (list 1 2) }}
{{ first nil }}
{{ last "abc" }}
{{ append nil 1 }}
{{ prepend (dict) 1 }}
{{ concat (list) nil }}
{{ compact "a" }}
# Equality is by type too
{{ uniq (list 1 1.0 (int64 1) "1" 1 (list 1) (list 1) (until 2) (list 0 1) nil nil (dict "a" 1) (dict "a" 1) "1") | printf "%#v" }}
{{ has 1 nil }} {{ has nil (list nil) }} {{ has 1 (list 1.0) }} {{ has (list) (list (rest (list))) }} {{ has (dict "a" 1) (list (dict "a" 1)) }}
{{ has "a" "abc" }}
# slice and chunk
{{ $l := list 1 2 3 }}{{ slice $l }} {{ slice $l 3 }} {{ slice $l "1" 2.9 }} {{ slice $l nil 1 99 }} {{ slice (list) 5 -1 | printf "%#v" }}
{{ slice (list 1 2 3) 2 1 }}
{{ slice (list 1 2 3) -1 }}
{{ slice (list 1 2 3) 0 4 }}
{{ slice "abc" 1 }}
{{ list (chunk 2 (list)) (chunk 2 (until 4)) (chunk 2 (until 5)) (chunk 9 (list 1)) (chunk -2 (list 1)) (chunk -2 (until 3)) | printf "%#v" }}
{{ chunk 0 (list 1) }}
{{ chunk -1 (list 1) }}
{{ chunk -2 (list) }}
{{ chunk -2 (until 4) }}
# Growing a long list leaves the earlier ones alone
{{ $l := list }}{{ range until 40 }}{{ $l = append $l . }}{{ end }}{{ $a := append $l "a" }}{{ $b := append $l "b" }}{{ $c := prepend $a "c" }}{{ $d := prepend $a "d" }}{{ $l }} {{ $a }} {{ $b }} {{ $c }} {{ $d }}
{{ $l := until 20 }}{{ range until 3 }}{{ $l = concat $l $l (list .) }}{{ end }}{{ $l }} {{ append (initial $l) "x" | last }} {{ last $l }}
{{ $l := list }}{{ range until 6000 }}{{ $l = append $l . }}{{ end }}{{ len $l }} {{ last $l }}
