# Syntax that Go accepts
{{ mustRegexFindAll `a{|a{,2}|a{01}|{x}` "a{,2} a{01} {x}" -1 | printf "%+q" }}
{{ mustRegexFindAll `[\w-.]+` "a-b.c d" -1 | printf "%+q" }}
{{ mustRegexFindAll `[]a]+|[^]a]` "a]b" -1 | printf "%+q" }}
{{ mustRegexFindAll `[a[]+|[a&&b]+` "a[ &b" -1 | printf "%+q" }}
{{ mustRegexFindAll `[+--a-]+` "+,-a." -1 | printf "%+q" }}
{{ mustRegexFindAll `\Qa.*\E+|\Q(` "a.** (" -1 | printf "%+q" }}
{{ mustRegexFindAll `\<\_\-\ ` "<_- " -1 | printf "%+q" }}
{{ mustRegexFindAll `\101\0?\x42\x{e9}\t` "ABé\t" -1 | printf "%+q" }}
{{ mustRegexFindAll `[[:alpha:][:^ascii:]]+|[[:punct:]]` "aé_1" -1 | printf "%+q" }}
{{ mustRegexFindAll `[[:a]+` "[:a" -1 | printf "%+q" }}
{{ mustRegexFindAll `\d+|\w+|\s` "1٣ aé\f\u00a0" -1 | printf "%+q" }}
{{ mustRegexFindAll `\b.|.\B` "aé bc" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?i)k+|ß|[^\W]s` "kK\u212aẞ aſ" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?i)[^k]` "kK\u212ax" -1 | printf "%+q" }}
{{ mustRegexFindAll `a(?i)b|c` "aB C Ab" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?i:a)b(?-i)c` "Abc ABc" -1 | printf "%+q" }}
{{ mustRegexFindAll `a(?i)*` "aaA" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?m)^.|.$` "ab\ncd\n" -1 | printf "%+q" }}
{{ mustRegexFindAll `.$|\A.` "ab\ncd\n" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?s).\z` "a\n" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?U)a+|b+?` "aabb" -1 | printf "%+q" }}
{{ mustRegexFindAll `a{2}|b{2,}|c{1,2}?|d{0}` "aaa bbb cc d" -1 | printf "%+q" }}
{{ mustRegexFindAll `^*a$+` "a" -1 | printf "%+q" }}
{{ mustRegexFindAll `(?)a|()` "ab" -1 | printf "%+q" }}
{{ mustRegexFindAll `\pL+|\p{Nd}` "aé中 ٣" -1 | printf "%+q" }}
{{ mustRegexFindAll `\p{Greek}+|\P{^Han}|\p{lowercase letter}` "αβ中aB" -1 | printf "%+q" }}
{{ mustRegexFindAll `[\p{Lu}\PL]+` "aB1c" -1 | printf "%+q" }}
{{ mustRegexFindAll `\p{Cn}|\p{Cs}|\x{D800}` "a\u0378" -1 | printf "%+q" }}
{{ mustRegexFindAll `(a{10}){100}|b` "b" -1 | printf "%+q" }}
# Syntax that Go refuses: only regexMatch hides the error
{{ range splitList " " `( ) [ [] [b-a] [a-\d] [[:x:]] * a|* (*) a** a+?? a{2}{3} a{2,1} a{1001} (a{10}){101}` }}{{ regexMatch (print "|" .) "" }} {{ end }}
{{ range splitList " " `\1 \8 \e \Z \C \E \é \x4 \x{} \x{110000} [\b] \p \p{Grek} \p{Old_Italic} \p{isL} \p{Alphabetic}` }}{{ regexMatch (print "|" .) "" }} {{ end }}
{{ range splitList " " `(?=a) (?!a) (?<=a) (?P=n) (?P<>a) (?P<a-b>a) (?x) (?-) (?i-:a) (?i--s) (?#a)` }}{{ regexMatch (print "|" .) "" }} {{ end }}
{{ regexMatch "|\xff" "" }} {{ regexMatch `|\` "" }} {{ range list 900 1100 }}{{ regexMatch (print (repeat . "(") "a" (repeat . ")")) "a" }} {{ end }}
{{ mustRegexMatch "(" "" }}
{{ regexFind "(" "" }}
{{ regexFindAll "(" "" 0 }}
{{ regexSplit "(" "" 0 }}
{{ regexReplaceAll "(" "" "" }}
{{ regexReplaceAllLiteral "(" "" "" }}
# Which match wins, and empty ones
{{ list (regexFind "a|ab" "ab") (mustRegexFind "x" "a") (regexFind "(|a)*" "aa") (regexFind "(|a)+" "aa") (regexFind "(a*)*b" "aab") | printf "%q" }}
{{ range list -1 0 1 2 }}{{ regexFindAll "a*" "baaéa" . | printf "%#v" }} {{ end }}{{ regexFindAll "x" "a" -1 | toJson }}
{{ range $pattern := list "" "," ",*" "$" "^" }}{{ range $text := list "" "," ",a,,é," }}{{ range list -1 0 1 2 }}{{ mustRegexSplit $pattern $text . | toJson }}{{ end }} {{ end }}{{ end }}
{{ list (regexReplaceAll "a*" "baac" "-") (regexReplaceAll "" "aé" "-") (regexReplaceAll `\b` "a b" "|") (mustRegexReplaceAllLiteral "(a)" "a" "$1$$") | printf "%q" }}
# A byte that is not UTF-8 is one U+FFFD
{{ list (regexFindAll "." "a\xe2\x82é" -1) (regexFindAll `\x{FFFD}+` "a\xff\ufffd" -1) (regexFindAll `\xff` "\xffÿ" -1) | printf "%+q" }}
# Expansion
{{ range list "$1" "$1x" "${1}x" "$2|$3" "$0" "$01" "$n" "${n}_" "$né" "$$1" "$" "${" "${}" "${1" "$-" "\\1" "$99999999999" }}{{ mustRegexReplaceAll "(?P<n>a)(x)?" "ab" . }} {{ end }}
{{ regexReplaceAll "(?<n>a)|(?<n>b)" "ab" "[$n]" }} {{ regexReplaceAll "(?:(a)|(b))+" "ab" "$1$2" }} {{ regexReplaceAll "(a*)+" "aa" "[$1]" }} {{ regexReplaceAll "(a){0}b" "b" "[$1]" }}
{{ regexQuoteMeta `\.+*?()|[]{}^$-&#/ é` }}
{{ range list "LC" "Cased_Letter" "L" "Lu" "C" "Cn" "^Cn" "Assigned" }}{{ regexFindAll (printf "(?i)\\p{%s}" .) "aA\u0345\u019b\ua7dc\u0264\ua7cb" -1 }}{{ regexFindAll (printf "(?i)\\P{%s}" .) "aA\u0345" -1 }}{{ end }}
{{ $all := "\u019b\ua7dc\u0264\ua7cb\u1c89\u1c8a\u0390\u1fd3\u03b0\u1fe3\ufb05\ufb06\U00010d50\U00010d70" }}{{ range splitList "" $all }}{{ regexFindAll (print "(?i)" .) $all -1 | len }}{{ regexFindAll (print "(?i)[" . "]") $all -1 | len }}{{ end }}
