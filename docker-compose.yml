services:
  callisto:
    build: .
    restart: unless-stopped
    # `callisto setup github` writes it. Add the connectors' variables there too.
    env_file: .env
    # These win over .env, whose values are meant for a server outside a container.
    environment:
      HOST: 0.0.0.0
      PORT: '3000'
      CALLISTO_DATA_DIR: /data
    # For a proxy on this host, which ends TLS.
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"
      interval: 30s
      timeout: 10s
      start_period: 60s
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']

volumes:
  data:
