image: valkey/valkey:8

# The most that the cache holds.
maxMemory: 128mb
