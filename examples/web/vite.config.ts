import { defaultClientConditions, defineConfig } from "vite";

export default defineConfig({
  // In this repository the packages resolve to their source. A copy of the app can drop this line.
  resolve: { conditions: ["@agent-docs/source", ...defaultClientConditions] },
  build: {
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  server: { cors: false, fs: { deny: [".env", "*.db", "*.db-*", "**/.git/**"] } },
});
