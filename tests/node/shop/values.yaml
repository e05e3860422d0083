replicaCount: 1
image: {tag: "1"}
note: ""
database: {host: localhost, password: ""}
persistence: {enabled: false}
