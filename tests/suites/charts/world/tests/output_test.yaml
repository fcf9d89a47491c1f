suite: how output is read
templates: [text.yaml]
tests:
  - {it: "error: a repeated key", set: {text: "a: 1\nb: {c: 1, c: 2}"}, asserts: [exists: {path: a}]}
  - {it: "error: a list", set: {text: "- a"}, asserts: [hasDocuments: {count: 1}]}
  - {it: "error: a word", set: {text: "word"}, asserts: [failedTemplate: {}]}
  - {it: "error: a second line further out", set: {text: "  a: 1\nb: 2"}, asserts: [exists: {path: a}]}
  - {it: "error: a separator takes the next indentation", set: {text: "---\n  a: 1\n  b: 2"}, asserts: [exists: {path: a}]}
  - {it: "passed: an indented document", set: {text: "  a: 1\n# c\n  b: 2"}, asserts: [exists: {path: b}]}
  - {it: "passed: empty documents", set: {text: "---\n---\n{}\n---\n---\n---\na: 1\n---\nnull"}, asserts: [hasDocuments: {count: 1}]}
  - {it: "passed: a separator with text after it", set: {text: "a: 1\n---a: 2"}, asserts: [hasDocuments: {count: 2}]}
  - it: "passed: a block before a separator keeps one line break"
    set: {text: "a: |+\n  x  \n\n\n---\na: |\n  x"}
    asserts: [equal: {path: a, value: "x\n"}]
  - it: "passed: a whole float is an integer"
    set: {text: "a: [1.0, 1e3, 1e6]"}
    asserts: [equal: {path: a, value: [1, 1000, 1000000.0]}]
  - {it: "failure: and no float", set: {text: "a: 1.0"}, asserts: [equal: {path: a, value: 1.0}]}
  - {it: "failure: a date is no string", set: {text: "a: 2020-01-02"}, asserts: [equal: {path: a, value: "2020-01-02"}]}
  - {it: "passed: but a time", set: {text: "a: 2020-01-02"}, asserts: [equal: {path: a, value: 2020-01-02T00:00:00Z}]}
---
suite: an escape that YAML lacks
templates: [text.yaml]
tests:
  - {it: "passed: stands for itself", set: {text: "a: b.c"}, asserts: [matchRegex: {path: a, pattern: "^b\.c$"}]}
