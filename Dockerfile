# The full image has the compiler that better-sqlite3 needs where it has no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev
# SQLite's sources and the compiler's leavings.
RUN cd node_modules/better-sqlite3 && rm -rf deps src && find build -type f ! -name better_sqlite3.node -delete
# Type declarations and source maps, which nothing reads at run time.
RUN find node_modules -type f \( -name '*.d.ts' -o -name '*.d.[cm]ts' -o -name '*.map' \) -delete

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/app.yml /app/callisto.schema.json ./
COPY --from=build /app/fixtures/demo fixtures/demo
COPY --from=build /app/templates templates
COPY --from=build /app/dist dist
RUN chmod +x dist/cli/main.js \
  && ln -s /app/dist/cli/main.js /usr/local/bin/callisto \
  && install --directory --owner=1000 --group=1000 --mode=700 /data

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 CALLISTO_DATA_DIR=/data
# The image's `node` user. By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# tini passes signals on, and reaps what an interrupted git leaves behind.
ENTRYPOINT ["tini", "--", "callisto"]
CMD ["serve"]
