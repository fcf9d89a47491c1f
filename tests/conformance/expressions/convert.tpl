{{ range list "010" "0x1F" "0b11" "0o7" "1_000" "_1" "1__0" "0_7" "089" "+5" "-0x10" " 1" "12.5" "12.00" "12." "1.0.0" ".0" "1e3" "" "9223372036854775808" }}{{ int . }} {{ end }}
{{ range list 1.9 -1.9 1e19 -1e19 (float64 "nan") true nil (list 1) }}{{ int64 . }} {{ end }}
{{ range list "1e3" ".5" "5." "1_0.5" "1_.5" "0x1.8p1" "0x1" "0x_1p-1074" "0x1p-1075" "0x1.fffffffffffff8p1023" "1e999" "1e-999" "+Inf" "infinity" "-nan" "NaN" " 1" true nil }}{{ float64 . }} {{ end }}
{{ range list "010" "+1" "1_0" "1.0" "-" "9223372036854775808" "-9223372036854775809" "9223372036854775808x" "99999999999999999999x" }}{{ atoi . }} {{ end }}
{{ range list "0777" 644 644.0 "8" "-17" nil }}{{ toDecimal . }} {{ end }}
{{ $t := toDate "2006-01-02" "2020-03-04" }}{{ int $t.Month }} {{ float64 $t.Weekday }} {{ int64 ((dateModify "1s" $t).Sub $t) }}
{{ toString nil }} {{ toString 1e6 }} {{ toString (dict "a" (list 1)) }} {{ toString (semver "v1.2") }}
{{ range list nil 1 "a" (list 1 nil (list)) (until 2) (dict) (fromJsonArray "null") }}{{ toStrings . | printf "%#v" }} {{ end }}
{{ range list nil 1 (add 1 1) 1.0 1i "" (list) (until 0) (dict) (split "" "") (semver "1.0.0") now }}{{ typeOf . }}/{{ kindOf . }} {{ end }}
{{ $v := semver "1.0.0" }}{{ typeIs "semver.Version" $v }} {{ typeIsLike "semver.Version" $v }} {{ typeIsLike "*int" 1 }} {{ kindIs "invalid" nil }}
{{ deepEqual 1 (int64 1) }} {{ deepEqual (list) (fromJsonArray "null") }} {{ deepEqual (list 0) (until 1) }} {{ deepEqual nil nil }}
{{ deepEqual (dict "a" 1 "b" (list 2)) (dict "b" (list 2) "a" 1) }} {{ deepEqual (dict "a" nil) (dict "b" nil) }}
{{ deepEqual (semver "1.0.0") (semver "1.0.0") }} {{ deepEqual (semver "1.0.0") (semver "v1.0.0") }}
{{ $l := list (float64 "nan") }}{{ deepEqual $l $l }} {{ deepEqual $l (list (first $l)) }}
{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ deepEqual $d $d }}
