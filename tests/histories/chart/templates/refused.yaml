{{- /* The server quotes each of these in another way when it refuses them, as a new Secret or as a patch. */}}
{{- $bodies := list
  `"stringData": {"word": "Quincejam1", "pin": 73915842}`
  `"stringData": {"account.json": {"key": "Quincejam2"}}`
  `"data": {"word": "Quincejam!3"}`
  `"stringData": {"tls.key": "BEGIN\nQuincejam4\nEND", "more": {"a": "b"}}`
  `"stringData": ["Quincejam5"]`
  `"stringData": "Quincejam6"`
  `"stringData": {"pin": 7391584299.5}`
  `"stringData": {"not a key": "Quincejam8"}` }}
{{- with int .Values.refused }}
{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "{{ $.Release.Name }}-login"},
 {{ index $bodies (sub . 1) }}}
{{- end }}
