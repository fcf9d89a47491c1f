sizes: [2, 5]
