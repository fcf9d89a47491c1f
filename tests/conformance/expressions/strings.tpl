# Cutting counts bytes
{{ hello }}
{{ list (trunc 0 "abc") (trunc 2 "abc") (trunc 9 "abc") (trunc -2 "abc") (trunc -3 "abc") (trunc -9223372036854775808 "abc") | printf "%q" }}
{{ trunc 1 "é" | printf "%q" }}
{{ list (substr -1 2 "abcd") (substr 1 -1 "abcd") (substr 1 99 "abcd") (substr 4 4 "abcd") (substr 2 2 "abcd") | printf "%q" }}
{{ substr -1 9 "abcd" }}
{{ substr -1 -1 "abcd" }}
{{ substr 3 1 "abcd" }}
{{ substr 5 9 "abcd" }}
{{ range $width := list -1 3 4 5 10 11 }}{{ abbrev $width "abcdefghijk" }}|{{ end }}
{{ range $left := list -1 0 4 5 9 12 99 }}{{ range $width := list 4 6 7 9 }}{{ abbrevboth $left $width "abcdefghijklmnop" }}|{{ end }}{{ end }}
{{ list (trim " \t\v\f\r\n\u0085\u00a0\u2003a b\u3000 ") (trim "\u200ba") (trim "\xa0a\x85") | printf "%q" }}
{{ list (trimAll "$" "$$a$b$") (trimall "ab" "abcab") (trimAll "" " a ") (trimAll "é" "éaè") (trimAll "\xff" "\xfea\ufffd") | printf "%q" }}
{{ list (trimPrefix "a" "aab") (trimSuffix "-" "a--") (trimSuffix "" "a") (trimSuffix "abc" "bc") (trimSuffix "\xa9" "é") | printf "%q" }}
# These two read each byte as a Latin-1 character
{{ list (nospace " a\tb\n") (nospace "é") (nospace "é a") (nospace "à") | printf "%q" }}
{{ list (initials "first  second\tthird") (initials "école normale") (initials "") (initials "àb") | printf "%q" }}
# Case maps one character to one
{{ list (upper "aß ŉ ǆ ᾀ ᾳ ı ⓐ ა") (lower "AİΣ ΑΣ ǅ ẞ") (upper "a\xffb") (lower "A1-Z") | printf "%q" }}
{{ list (upper "\ua7cd\u0264") (lower "\ua7cb") | printf "%+q" }}
{{ list (title "a_b c-d e.f 1g don't") (title "élan—vital\u00a0x ǆa ა") (title "\xffa") (untitle "AB C-D\tÉ") | printf "%q" }}
{{ list (swapcase "aB ǆǆ ǅ 1ǆ ⓐ ª") (swapcase "") | printf "%q" }}
{{ range list "" "a" "_" "__" "_a" "a_" "a__b" "http_server" "HTTP_SERVER" "HTTPServer" "someWord" "a-b c" "aB_CD" "é_é" "a\xffb" }}{{ camelcase . | printf "%q" }} {{ end }}
{{ range list "" "A" "FirstName" "HTTPServer" "NoHTTPS" "GO_PATH" "GO PATH" "http2xx" "HTTP20xOK" "Duration2m3s" "Bld4Floor3rd" "a1" "1a" "1A" "a1B" "a1_b" "a.B" "a._B" "a+B" "a$1" }}{{ snakecase . }} {{ kebabcase . }}|{{ end }}
{{ range list "ÉcoleNormale" "中文Abc" "a中B" "a²b" "A\xffB" "a\xff" "\xff" "1\xff" "AB\xffc" }}{{ snakecase . | printf "%q" }} {{ end }}
# Searching
{{ contains "" "" }} {{ contains "b" "abc" }} {{ contains "bc" "abc" }} {{ contains "abcd" "abc" }} {{ contains "\xa9" "é" }}
{{ hasPrefix "" "a" }} {{ hasPrefix "ab" "a" }} {{ hasSuffix "bc" "abc" }} {{ hasSuffix "b" "abc" }}
{{ list (replace "a" "bb" "banana") (replace "aa" "b" "aaa") (replace "" "-" "aé\xff") (replace "" "-" "") (replace "x" "y" "abc") | printf "%q" }}
# Building
{{ list (repeat 0 "a") (repeat 5 "ab") (repeat 9223372036854775807 "") | printf "%q" }}
{{ repeat -1 "" }}
{{ repeat 9223372036854775807 "ab" }}
{{ list (indent 2 "") (indent 2 "a\n\nb\n") (nindent 1 "a\r\nb") (nindent 0 "a") | printf "%q" }}
{{ indent -1 "a" }}
{{ nindent -1 "" }}
{{ range $width := list -1 1 3 5 7 99 }}{{ wrap $width "  ab cdefgh  i j " | printf "%q" }} {{ wrapWith $width "|" "  ab cdefgh  i j " | printf "%q" }} {{ end }}
{{ wrapWith 1 "" "aé" | printf "%q" }}
{{ quote }}|{{ quote nil }}|{{ quote nil 1 nil "a\"\n" 1.5 (list 1 "b") (dict "a" nil) "\xff\u00a0é" }}
{{ squote }}|{{ squote nil "it's" 2 (list) }}|{{ cat }}|{{ cat nil "a" nil "" 1e6 (list nil) }}
{{ $bytes := (semver "1.2.3").MarshalText }}{{ quote $bytes }} {{ squote $bytes }} {{ cat $bytes }} {{ join "," $bytes }}
{{ range list -1 0 1 2 }}{{ plural "one" "many" . }} {{ end }}
# To and from lists
{{ list (splitList "," "") (splitList "" "") (splitList "" "aé\xff") (splitList "," ",a,") (splitList "aa" "aaa") | printf "%#v" }}
{{ split "." "a.b.c.d.e.f.g.h.i.j.k" | printf "%#v" }} {{ (split "." "a")._1 | printf "%#v" }}
{{ range list -1 0 1 2 9 }}{{ splitn "." . "a.b.c" | toJson }} {{ splitn "" . "abc" | toJson }} {{ end }}
{{ join "-" nil }}|{{ join "-" "ab" }}|{{ join "-" (list 1 nil "a" (list 2)) }}|{{ join "" (until 3) }}|{{ join "-" (dict "a" 1) }}
{{ list (sortAlpha (list 10 9 "B" "a" nil)) (sortAlpha nil) (sortAlpha 3) (sortAlpha (list)) (sortAlpha (regexFindAll "x" "" -1)) | printf "%#v" }}
# Only a []string is sorted in place
{{ $strings := splitList "," "c,b,a" }}{{ $part := slice $strings 1 }}{{ $copy := rest $strings }}{{ $_ := sortAlpha $strings }}{{ $strings }} {{ $part }} {{ $copy }}
{{ $any := list "b" "a" }}{{ $_ := sortAlpha $any }}{{ $any }}
