import { base } from "../../tsup.base.ts";

// The client is a chunk of its own, so a bundler can leave the handler and Hono out of a page.
export default { ...base, entry: ["src/index.ts", "src/client.ts"] };
