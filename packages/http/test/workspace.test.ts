import { workspaceTests } from "../../core/test/workspace/suite.ts";
import { createHandler } from "../src/index.ts";
import { authenticate, clientOf, listenOn } from "./server.ts";

// The tests that a local workspace passes, through the client and a real socket.
workspaceTests((docs, userId) => {
  const origin = listenOn(createHandler(docs, { authenticate }));
  return clientOf("/api/agent-documents", userId, {
    fetch: async (path, init) => fetch((await origin).origin + path, init),
  });
});
