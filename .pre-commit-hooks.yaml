- id: charthouse-lint
  name: charthouse lint
  description: Lint each Helm chart that has a changed file. The command must be on the PATH.
  entry: charthouse lint
  language: system
  types: [text]
  # One process sees all files, so each chart is linted once.
  require_serial: true
