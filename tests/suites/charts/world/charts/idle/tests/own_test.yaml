suite: a subchart that is switched off
tests:
  - {it: does not run, asserts: [isKind: {of: Other}]}
