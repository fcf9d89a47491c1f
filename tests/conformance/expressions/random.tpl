# Only what does not depend on chance.
{{ randAlphaNum 3000 | splitList "" | uniq | sortAlpha | join "" }}
{{ randAlpha 3000 | splitList "" | uniq | sortAlpha | join "" }}
{{ randNumeric 1000 | splitList "" | uniq | sortAlpha | join "" }}
{{ randAscii 4000 | splitList "" | uniq | sortAlpha | join "" }}
{{ randAlpha 0 }}|{{ randAlphaNum -1 }}|{{ randAscii 7 | len }}|{{ eq (randAlpha 20) (randAlpha 20) }}
{{ randAlpha (add 1 1) }}
{{ randBytes 0 }}|{{ randBytes 1 | len }}|{{ randBytes 31 | b64dec | len }}
{{ randBytes -1 }}
{{ randInt 5 6 }} {{ randInt -3 -2 }} {{ randInt 0 9 | typeOf }}
{{ $seen := dict }}{{ range until 200 }}{{ $_ := set $seen (randInt -2 3 | toString) 1 }}{{ end }}{{ $seen }}
{{ randInt 1 1 }}
{{ randInt 2 1 }}
{{ randInt -9223372036854775808 9223372036854775807 }}
{{ shuffle "" }}|{{ shuffle "héllo→" | splitList "" | sortAlpha }}|{{ shuffle "\xff\xff" | b64enc }}
{{ regexMatch "^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$" uuidv4 }}
