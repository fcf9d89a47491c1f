# The test cluster never readies a pod whose image is "never-ready".
image: nginx
text: one
