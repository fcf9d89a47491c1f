suite: values
templates: [facts.yaml]
values: [values/low.yaml]
set: {nested.four: suite, nested.five: suite}
tests:
  - it: "passed: files, then the suite's set, then the test's"
    values: [./values/../values/high.yaml]
    set: {nested.five: test}
    asserts:
      - equal: {path: values.nested, value: {one: low, three: high, four: suite, five: test}}
      - equal: {path: values.kept, value: low}
  - it: "passed: scalars have the meaning of YAML 1.2, with older numbers"
    asserts:
      - equal:
          path: types
          value: '["yes","no",8,8,1000,1000,1,"2001-02-03T00:00:00Z","2001-02-03T04:05:06.7Z",null,31,"1:30"]'
      - equal: {path: "kinds[2]", value: float64}
  - it: "passed: an index makes a whole list, and brackets hold a key with dots"
    set: {"list[2].name": c, "labels.[a.b/c]": d, "grid[0][1]": e, kept: null}
    asserts:
      - equal: {path: values.list, value: [null, null, {name: c}]}
      - equal: {path: values.labels, value: {a.b/c: d}}
      - equal: {path: values.grid, value: [[null, e]]}
      - notExists: {path: values.kept}
  - it: "passed: anchors and merges"
    set:
      first: &shared {a: 1, b: 1}
      second: {b: 2, <<: [*shared, {a: 3, c: 3}]}
    asserts: [equal: {path: values.second, value: {a: 1, b: 2, c: 3}}]
  - {it: "error: a missing file", values: [none.yaml], asserts: [failedTemplate: {}]}
  - {it: "error: a key with a comma", set: {"a,b": 1}, asserts: [failedTemplate: {}]}
  - {it: "error: a key with quotes in brackets", set: {'a["b.c"]': 1}, asserts: [exists: {path: kube}]}
  - {it: "error: a key that ends in a dot", set: {a.: 1}, asserts: [exists: {path: kube}]}
  - {it: "error: a number as a key", set: {ports: {80: web}}, asserts: [exists: {path: kube}]}
