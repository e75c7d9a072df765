// Runs in Chromium, for the `indexeddb` suite.
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { measureStorage, type Timing } from "./storage-workload.ts";

export function run(mostDocuments?: number): Promise<Timing[]> {
  return measureStorage(indexedDbStorage("bench"), mostDocuments);
}
