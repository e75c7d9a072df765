// What the tests in Chromium run in a tab or a worker.
import { createAgentDocs } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { indexedDbStorage } from "../src/index.ts";

export { deleteDB, openDB } from "idb";

export const conformance = conformanceTests(() => indexedDbStorage("conformance"));

export const open = (name) => createAgentDocs({ storage: indexedDbStorage(name) }).workspace("user");

export const failureOf = (promise) =>
  promise.then(
    () => "no failure",
    ({ code, message }) => ({ code, message }),
  );

if (typeof document === "undefined") {
  self.onmessage = async ({ data }) => {
    self.postMessage(await open(data.name).documents.create(data.document));
  };
}
