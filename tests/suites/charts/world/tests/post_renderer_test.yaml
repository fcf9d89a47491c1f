suite: postRenderer
templates: [deep/er/pair.yaml, facts-extra.yaml]
postRenderer: {cmd: sed, args: [s/Extra/Changed/]}
tests:
  - {it: "passed: files stay apart", template: facts-extra.yaml, asserts: [isKind: {of: Changed}, hasDocuments: {count: 1}]}
  - it: "passed: without the comments there is one file"
    postRenderer: {cmd: grep, args: [-v, "^#"]}
    asserts: [{template: any.yaml, hasDocuments: {count: 3}}]
  - {it: "passed: no output", postRenderer: {cmd: "true"}, asserts: [hasDocuments: {count: 0}]}
  - {it: "error: it fails", postRenderer: {cmd: "false"}, asserts: [failedTemplate: {}]}
  - {it: "error: it is missing", postRenderer: {cmd: ./no-such-program}, asserts: [hasDocuments: {count: 0}]}
