defaults: &defaults
  size: t3.small
  packages: [nginx, chrony]
  since: 2024-03-01
servers:
  - { <<: *defaults, name: web }
  - { <<: *defaults, name: naïve-cache, size: r6g.large, packages: [redis] }
