import { expect, it } from "vitest";
import { countRoundTrips } from "../../../../test/support/round-trips.ts";

it("counts calls in flight together as one round trip", async () => {
  const storage = countRoundTrips();
  const read = (table) => storage.read("u", [{ table, prefix: [] }]);
  await read("tags");
  const counted = await storage.count(async () => {
    await Promise.all([read("tags"), read("chunks").then(() => read("versions"))]);
    await storage.commit("u", null, { kind: "content", operations: [] });
  });
  expect(counted).toEqual({ trips: 3, log: "1. read(tags) + read(chunks)\n2. read(versions)\n3. commit()" });
});
