kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
