{{ range list "" "a" "ab" "abc" "abcd" "abcde" "\xff\xfe?>" }}{{ b64enc . }},{{ b32enc . }},{{ b64enc . | b64dec | quote }},{{ b32enc . | b32dec | quote }} {{ end }}
{{ range list "YQ" "Y" "YQ=" "YQ=a" "YQ==a" "Y===" "=" "YW\nJj\r\n" "YQ=\n=\n" "YR==" "YW Jj" "YW-_" "YQ\n" "YWI=YWI=" }}{{ b64dec . }}|{{ end }}
{{ range list "ME" "ME=" "ME=====" "ME======a" "ME======aaaa" "M=======" "MFR=====" "ME==a===" "me======" "ME\n======" "MFRGGZDFM" }}{{ b32dec . }}|{{ end }}
{{ range list "" "é\xff" (repeat 6000 "z") }}{{ sha1sum . }} {{ sha256sum . }} {{ sha512sum . }} {{ adler32sum . }} {{ end }}
