{{ range list "" "/" "//" "." ".." "a" "a/" "/a" "a//b.c/" "a/../.." "/../a" "../../a/.." "./a/./b.tar.gz" "a.b/c" ".rc" "a\\b" }}{{ base . }},{{ dir . }},{{ clean . }},{{ ext . }},{{ isAbs . }},{{ osBase . }},{{ osDir . }},{{ osClean . }},{{ osExt . }},{{ osIsAbs . }} {{ end }}
{{ urlParse "HTTPS://us%65r:p%40:s@Example.com:8443/a%20b/c%2Fd?x=1&y=%zz#f%20g" | toJson }}
{{ range list "" "*" "a/b:c" "//h/p" "///p" "x:///p" "x:/p" "mailto:a@b?s=1" "localhost:80" "?" "a?b?" "#a#b" "http://@h" "http://a@b@h:" }}{{ urlParse . | toJson }}{{ end }}
{{ range list "http://[::1]:80" "http://[fe80::1%25en%200]" "http://[::ffff:1.2.3.4]" "http://é%c3%a9" "http://a]" }}{{ urlParse . | toJson }}{{ end }}
{{ urlParse "mongodb://a:1,b:2/db" | toJson }}
{{ urlParse "postgres://a:1,b:2/db" | toJson }}
{{ urlParse "http://a:1,b:2/db" }}
{{ urlParse "http://a[::1]" }}
{{ urlParse "http://[1.2.3.4]" }}
{{ urlParse "http://[::1" }}
{{ urlParse "http://[::1%25]" }}
{{ urlParse "http://h:x" }}
{{ urlParse "http://a b" }}
{{ urlParse "http://%41" }}
{{ urlParse "http://é@h" }}
{{ urlParse "/%z" }}
{{ urlParse ":a" }}
{{ urlParse "10.0.0.1:80" }}
{{ urlParse "a\n" }}
{{ urlJoin (dict "scheme" "x" "userinfo" "a!:b:@" "host" "h é" "path" "p q?*" "query" "a b" "fragment" "f #!") }}
{{ range list (dict) (dict "scheme" "x") (dict "scheme" "x" "path" "p") (dict "path" "a:b") (dict "path" "*") (dict "host" "h") (dict "opaque" "o" "host" "h") (dict "userinfo" "a/b" "host" "h") }}{{ urlJoin . }}|{{ end }}
{{ urlJoin (dict "host" 1) }}
{{ urlJoin (dict "path" nil) }}
{{ urlJoin (dict "userinfo" "a b") }}
