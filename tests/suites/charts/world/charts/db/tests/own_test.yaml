suite: a subchart's own
templates: [own.yaml]
tests:
  - it: "passed: values are the subchart's, and globals everyone's"
    set: {size: 3, global.region: south}
    asserts:
      - equal: {path: size, value: 3}
      - equal: {path: region, value: south}
  - it: "failure: the parent can switch it off"
    set: {enabled: false}
    asserts: [isKind: {of: db}]
