defaults: &defaults
  replicas: 2
  port: 8080
services:
  web:
    <<: *defaults
    image: registry.example.test/web:1.4
    settings: { theme: dark, ratio: 0.75, motd: "yes" }
  jobs:
    <<: *defaults
    replicas: 1
    image: registry.example.test/jobs:2.0
    settings: { queues: [mail, billing] }
