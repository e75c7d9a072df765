import { afterAll, it } from "vitest";
import { expectStoragesAgree } from "../support/compare-storages.ts";
import { Scratch } from "../support/databases.ts";
import { allStorages } from "../support/storages.ts";

const scratch = new Scratch();
afterAll(() => scratch.close());

it("gives the same answers, documents, history and search order over 2,000 random operations", async () =>
  expectStoragesAgree(await allStorages(scratch), 2000, 1200));
