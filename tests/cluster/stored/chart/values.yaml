text: one
ratio: 0.1
