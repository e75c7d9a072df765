import { join } from "node:path";
import { parseArgs } from "node:util";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { getRequestListener } from "@hono/node-server";
import { build, type Connect, createServer, type InlineConfig, preview } from "vite";
import { createApi } from "./api.ts";
import { modelSettings } from "./model.ts";

const root = join(import.meta.dirname, "..");
const { values: flags } = parseArgs({
  options: {
    port: { type: "string", default: "5173" },
    database: { type: "string", default: join(root, "web.db") },
    dev: { type: "boolean", default: false },
  },
});

const model = modelSettings(process.env);
const docs = createAgentDocs({ storage: sqliteStorage(flags.database) });
const api = getRequestListener(createApi(docs, model).fetch);

function mountApi({ middlewares }: { middlewares: Connect.Server }): void {
  middlewares.use((request, response, next) =>
    request.url?.startsWith("/api/") ? api(request, response) : next(),
  );
}

// Loopback only: the app has no login. Vite also refuses other Host headers, which stops DNS rebinding.
const address = { host: "127.0.0.1", port: Number(flags.port) };
const config: InlineConfig = {
  root,
  logLevel: "warn",
  server: address,
  preview: address,
  plugins: [{ name: "api", configureServer: mountApi, configurePreviewServer: mountApi }],
};

if (!flags.dev) await build(config);
const server = flags.dev ? await (await createServer(config)).listen() : await preview(config);
console.log(`Agent Docs is at ${server.resolvedUrls?.local[0]}`);
console.log(`Model: ${model?.name ?? "scripted (examples/web/README.md says how to use a real one)"}`);
