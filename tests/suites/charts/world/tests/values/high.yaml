nested: {three: high, two: null}
