import { inMemoryStorage } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { describe, expect, it } from "vitest";

describe("inMemoryStorage", () => {
  const storage = inMemoryStorage();
  for (const { name, run } of conformanceTests(() => storage)) it(name, run);
});

describe("the conformance suite", () => {
  const each = (change) => (storage) => ({
    read: (user, queries) => storage.read(user, queries.map(change)),
  });
  const faults = {
    "expects another number": (storage) => ({
      commit: async (user, _, writes) => storage.commit(user, (await storage.read(user, [])).seq, writes),
    }),
    "each condition holds": (storage) => ({
      commit: (user, seq, writes) =>
        storage.commit(user, seq, { ...writes, conditions: writes.conditions?.slice(0, 1) }),
    }),
    "where keeps": each((query) => ({ ...query, where: undefined })),
    "users are apart": (storage) => ({
      read: (user, queries) => storage.read(user.toLowerCase(), queries),
      commit: (user, seq, writes) => storage.commit(user.toLowerCase(), seq, writes),
    }),
    "apply in order": (storage) => ({
      commit: (user, seq, { kind, operations }) =>
        storage.commit(user, seq, { kind, operations: operations.toReversed() }),
    }),
    "a range takes bounds": each((query) => ({ ...query, to: query.to || undefined })),
    "contains is literal": each((query) => ({ ...query, contains: undefined })),
  };

  it.each(Object.entries(faults))("fails a storage that breaks: %s", async (name, fault) => {
    const storage = inMemoryStorage();
    const tests = conformanceTests(() => ({ ...storage, ...fault(storage) }));
    await expect(tests.find((test) => test.name.includes(name)).run()).rejects.toThrow(
      /expected: .*\n.*received/,
    );
  });
});
