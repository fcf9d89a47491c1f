# fromYaml and fromYamlArray.
# Scalars follow YAML 1.1, and every number becomes a float64.
{{ fromYaml "a: [y, N, yes, Off, oN, ~, Null, nULL, \"no\", TRUE]" | toJson }}
{{ fromYaml "a: [017, 08, 0x1F, 0o17, 0b11, 0b-11, -0b11, 1_000, 1__0_, +1, -0, 0x, 1:30]" | toJson }}
{{ fromYaml "a: [1e3, 1., .5, -.5, .5_0, ._5, 1e999, -0.0, 0x1p2, +inf, 1.2.3]" | toJson }}
{{ fromYaml "a: [9007199254740993, 9223372036854775808, 18446744073709551616]" | toJson }}
{{ fromYaml "a: [2001-01-01, 2001-1-1T1:2:3Z, =, <<]" | toJson }}
# Keys become strings, and the last of equal keys wins.
{{ fromYaml "{1: a, 0x10: b, 1.10: c, 16777217.0: d, yes: e, .inf: f}" | toJson }}
{{ fromYaml "{1e40: a, .nan: b, -.inf: c, 1e6: d}" | toJson }}
{{ fromYaml "a: 1\nb: 2\na: {c: 3}" | toJson }}
{{ fromYaml "~: 1" | toJson }}
{{ fromYaml "? \n: [a, 1, 1.5, {b: ~}]" | toJson }}
{{ fromYaml "18446744073709551615: a" | toJson }}
{{ fromYaml "a: {{ .Values.b }}" | toJson }}
{{ fromYaml "[1, true]: a" | toJson }}
{{ fromYaml "[]: a" | toJson }}
{{ fromYaml "[x]: a" | toJson }}
# JSON refuses some values, unless a later key replaces them.
{{ fromYaml "a: .inf" | toJson }}
{{ fromYaml "a: [-.Inf]" | toJson }}
{{ fromYaml "a: .NaN" | toJson }}
{{ fromYaml "a: .inf\na: 1" | toJson }}
{{ fromYaml "a: {~: 1}\na: 1" | toJson }}
# Tags.
{{ fromYaml "a: [!!str 1, !!int \"2\", !!float 3, !!bool \"on\", !!null \"\", ! 4, !mine 5, !!set {b}]" | toJson }}
{{ fromYaml "a: !!int x" | toJson }}
{{ fromYaml "a: !!float 18446744073709551615" | toJson }}
{{ fromYaml "a: !!timestamp 2001-02-03" | toJson }}
{{ fromYaml "a: !!timestamp 2001-02-30" | toJson }}
{{ fromYaml "a: !!binary aGk=" | toJson }}
{{ fromYaml "a: !!binary |\n  aG\n  k=" | toJson }}
{{ fromYaml "a: !!binary /+KA" | toJson }}
{{ fromYaml "a: !!binary aGk" | toJson }}
{{ fromYaml "a: !<tag:yaml.org,2002:str> 1" | toJson }}
{{ fromYaml "a: !e!x 1" | toJson }}
{{ fromYaml "a: !%zz 1" | toJson }}
{{ fromYaml "a: !x{ 1" | toJson }}
# Anchors and merges. A merge overrides the keys before it.
{{ fromYaml "a: &x {b: 1}\nc: {b: 2, <<: *x}\nd: {<<: *x, b: 2}" | toJson }}
{{ fromYaml "a: {<<: [{b: 1}, {b: 2, c: 3}]}" | toJson }}
{{ fromYaml "a: {\"<<\": {b: 1}}" | toJson }}
{{ fromYaml "a: {!!merge <<: {b: 1}}" | toJson }}
{{ fromYaml "a: &x [{b: 1}]\nc: {<<: *x}" | toJson }}
{{ fromYaml "a: {<<: 1}" | toJson }}
{{ fromYaml "a: *x" | toJson }}
{{ fromYaml "a: &x [*x]" | toJson }}
{{ fromYaml "a: &x 1\nb: &x 2\n*x : *x" | toJson }}
{{ fromYaml "a: &x\nb: *x" | toJson }}
{{ fromYaml "a: &x.y 1" | toJson }}
{{ fromYaml "a: *.example" | toJson }}
# Block, quoted and plain scalars.
{{ fromYaml "a: |\n  x\n\n   y\n\n\nb: |+\n  x\n\nc: |-\n  x\nd: |\n  x" | toJson }}
{{ fromYaml "a: >\n  one\n  two\n\n  three\n   four\n  five\n" | toJson }}
{{ fromYaml "a: |2\n    x\n  y" | toJson }}
{{ fromYaml "a:\n|\n x" | toJson }}
{{ fromYaml "a: |0\n x" | toJson }}
{{ fromYaml "a: | x" | toJson }}
{{ fromYaml "a: |\n\tx" | toJson }}
{{ fromYaml "a: \"\\x41\\u00e9\\U0001F600\\N\\_\\L\\e\\0\\ \\'\"" | toJson }}
{{ fromYaml "a: \"\\/\"" | toJson }}
{{ fromYaml "a: \"\\ud83d\\ude00\"" | toJson }}
{{ fromYaml "a: \"\\x4\"" | toJson }}
{{ fromYaml "a: \"one  \n  two\\\n  three\n\n  four\"" | toJson }}
{{ fromYaml "a: 'it''s\n\n  so'" | toJson }}
{{ fromYaml "a: \"x\n---\n\"" | toJson }}
{{ fromYaml "a: 'x" | toJson }}
{{ fromYaml "a: one\n  two\n\n  - three # note" | toJson }}
{{ fromYaml "a: b#c :d" | toJson }}
{{ fromYaml "a: \"b\"#c" | toJson }}
# Structure, with the line numbers of Go's scanner and parser.
{{ fromYaml "a: b: c" | toJson }}
{{ fromYaml "a: 1\nb: c: d" | toJson }}
{{ fromYaml "a: 1\n b: 2" | toJson }}
{{ fromYaml "a:\n  b: 1\n c: 2" | toJson }}
{{ fromYaml "a: 1\nb" | toJson }}
{{ fromYaml "a: 1\nb\n\n\nc: 2" | toJson }}
{{ fromYaml "a: - b" | toJson }}
{{ fromYaml "a: ? b" | toJson }}
{{ fromYaml "a:\n- b\n-\n- - c\n  - d: e\nf:" | toJson }}
{{ fromYaml "a:\n  - b\n  c: d" | toJson }}
{{ fromYaml "? a\n? b\n: - c" | toJson }}
{{ fromYaml "a: [b: c, ? d, \"e\":f, g:h, i:]" | toJson }}
{{ fromYaml "a: [b?c]" | toJson }}
{{ fromYaml "a: {b, c: , d:e}" | toJson }}
{{ fromYaml "a: [b,, c]" | toJson }}
{{ fromYaml "a: [b\nc: d" | toJson }}
{{ fromYaml "a: {b: c" | toJson }}
{{ fromYaml "a: @b" | toJson }}
{{ fromYaml "a: `b`" | toJson }}
{{ fromYaml "a: %b" | toJson }}
{{ fromYaml "a:\n\tb: 1" | toJson }}
{{ fromYaml "a:\t1\t# note" | toJson }}
{{ fromYaml "a: 1\n\t\nb: 2" | toJson }}
{{ fromYaml "a:\n-\tb" | toJson }}
# Only the first document is read, and one token after it.
{{ fromYaml "" | toJson }}
{{ fromYaml "# note" | toJson }}
{{ fromYaml "---" | toJson }}
{{ fromYaml "a: 1\n---\nb: [" | toJson }}
{{ fromYaml "a: 1\n...\n@" | toJson }}
{{ fromYaml "{a: 1} b" | toJson }}
{{ fromYaml "{a: 1} @" | toJson }}
{{ fromYaml "  a: 1\nb: 2" | toJson }}
{{ fromYaml "--- {a: 1}" | toJson }}
{{ fromYaml "--- a: 1" | toJson }}
{{ fromYaml "...\na: 1" | toJson }}
{{ fromYaml "%YAML 1.1\n---\na: 1" | toJson }}
{{ fromYaml "%YAML 1.2\n---\na: 1" | toJson }}
{{ fromYaml "%YAML 1.1\na: 1" | toJson }}
{{ fromYaml "%TAG !e! tag:yaml.org,2002:\n---\na: !e!str 1" | toJson }}
{{ fromYaml "%OTHER\n---" | toJson }}
# Encodings and line breaks.
{{ fromYaml "\ufeffa: 1" | toJson }}
{{ fromYaml "a: 1\n\ufeffb: 2" | toJson }}
{{ fromYaml "a: 1\r\nb: |\r\n  x\r\n  y\r\n" | toJson }}
{{ fromYaml "a: 1\rb: 2\u0085c: 3\u2028d: 4" | toJson }}
{{ fromYaml "a: \"x\u2028 y\u0085z\"" | toJson }}
{{ fromYaml "a: \u007f" | toJson }}
{{ fromYaml "a: \u0000" | toJson }}
{{ fromYaml "a: 1 # \u001b" | toJson }}
{{ fromYaml "a: \xff" | toJson }}
{{ fromYaml "a: \xc3(" | toJson }}
{{ fromYaml "a: \xc3" | toJson }}
{{ fromYaml "a: \xc0\x80" | toJson }}
{{ fromYaml "a: \xed\xa0\x80" | toJson }}
{{ fromYaml "\xff\xfea\u0000:\u0000 \u0000\xe9\u0000" | toJson }}
{{ fromYaml "\xfe\xff\u0000a\u0000:\u0000 \xdc\u0000" | toJson }}
# The root must be a map.
{{ fromYaml "text" | toJson }}
{{ fromYaml "1" | toJson }}
{{ fromYaml "yes" | toJson }}
{{ fromYaml "[a]" | toJson }}
# A key without `?` has at most 1024 characters.
{{ print (repeat 1024 "a") ": 1" | fromYaml | toJson | trunc -60 | b64enc }}
{{ print (repeat 1025 "a") ": 1" | fromYaml | toJson | trunc -60 | b64enc }}
{{ print (repeat 1024 "é") ": 1" | fromYaml | toJson | trunc -60 | b64enc }}
{{ print (repeat 1025 "é") ": 1" | fromYaml | toJson | trunc -60 | b64enc }}
# Go decodes 512 bytes at a time, so it may never meet a bad character in a later document.
{{ print "a: 1\n---\n" (repeat 400 "x") "\x00" | fromYaml | toJson }}
{{ print "a: 1\n---\n" (repeat 600 "x") "\x00" | fromYaml | toJson }}
# Aliases may make at most 99% of the nodes.
{{ print "a: &a [" (repeat 300 "x,") "]\nb: [" (repeat 100 "*a,") "]" | fromYaml | keys | sortAlpha }}
{{ print "a: &a [" (repeat 300 "x,") "]\nb: [" (repeat 200 "*a,") "]" | fromYaml | keys | sortAlpha }}
# Lists.
{{ fromYamlArray "" | toJson }}
{{ fromYamlArray "~" | toJson }}
{{ fromYamlArray "- 1\n- a: b" | toJson }}
{{ fromYamlArray "a: 1" | toJson }}
{{ fromYamlArray "x" | toJson }}
{{ fromYamlArray "[" | toJson }}
{{ typeOf (fromYaml "") }} {{ typeOf (fromYamlArray "") }} {{ typeOf (fromYaml "a: 1").a }}
