colour: green
extra: false # a second ConfigMap
data: false # a claim
login: false # a Secret whose generated password is kept by lookup
shared: false # a claim, a Secret and a ConfigMap that have the same names in every release
keep: false # the claims, the shared Secret and the custom resource say resource-policy: keep
annex: false # a namespace with a claim in it
crd: false # a CRD, unless the chart has it in crds/
crate: false # a resource of that CRD, once the cluster serves it
root: false # a pre-install hook with a generated password
token: "" # a Secret: "manifest", or the event of which it is a hook
web: "" # the image of a Deployment
migrate: "" # the image of a Job that runs before each operation
check: "" # the image of a Pod that runs after each operation
policy: before-hook-creation # the delete policy of those two; + stands for a comma
refused: 0 # which malformed Secret takes the place of the login
