kept: low
nested: {one: low, three: low}
typed: [yes, "no", 010, 0o10, 1_000, 1e3, 1.0, 2001-2-3, 2001-02-03 04:05:06.70, ~, 0x1F, 1:30]
