kind: First
---
# Nothing here.
---
kind: Second
