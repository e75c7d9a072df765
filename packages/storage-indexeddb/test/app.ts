// What the tests in Chromium run in a tab or a worker.
import { createAgentDocs } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { indexedDbStorage } from "../src/index.ts";

export { deleteDB, openDB } from "idb";
export { restoreDatabase } from "../../../test/support/indexeddb-dump.ts";

export const conformance = conformanceTests(() => indexedDbStorage("conformance"));

export const open = (name, user = "user") =>
  createAgentDocs({ storage: indexedDbStorage(name) }).workspace(user);

export const failureOf = (promise) =>
  promise.then(
    () => "no failure",
    ({ code, message }) => ({ code, message }),
  );

/** Ends this worker in the middle of its writes. */
function endAfterPuts(count) {
  const { put } = IDBObjectStore.prototype;
  let made = 0;
  IDBObjectStore.prototype.put = function (...values) {
    if (++made === count) {
      self.postMessage("ending");
      self.close();
    }
    return put.apply(this, values);
  };
}

if (typeof document === "undefined") {
  self.onmessage = async ({ data }) => {
    if (data.endAfterPuts) endAfterPuts(data.endAfterPuts);
    self.postMessage(await open(data.name).documents.create(data.document));
  };
}
