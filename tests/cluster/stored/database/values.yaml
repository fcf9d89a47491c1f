image: app
claim: false
