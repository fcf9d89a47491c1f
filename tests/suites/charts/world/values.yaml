kept: default
nested: {one: 1, two: 2}
list: [a, b]
idle: {enabled: false}
global: {region: north}
