# A Render Blueprint. Render wipes a service's disk at each deploy and deletes a free database
# after 30 days, so stored links live in a paid one.
services:
  - type: web
    name: playground
    runtime: docker
    plan: starter
    dockerfilePath: ./deploy/Dockerfile
    dockerContext: .
    healthCheckPath: /healthz
    numInstances: 1 # More would split rooms, unless they share a REDIS_URL.
    envVars:
      - key: DATABASE_URL
        fromDatabase:
          name: playground-links
          property: connectionString
      # Cloudflare stands in front of Render's own proxy.
      - key: TRUSTED_PROXIES
        value: "2"
      # The starter plan has half a core and 512 MB.
      - key: PLAYGROUND_CPU
        value: "0.45"
      - key: PLAYGROUND_MEMORY_MB
        value: "150"
      - key: PLAYGROUND_SOCKETS
        value: "150"

databases:
  - name: playground-links
    plan: basic-256mb
    ipAllowList: []
