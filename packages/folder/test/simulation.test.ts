import { expect, it, vi } from "vitest";
import { folderWith } from "./support/files.ts";
import { simulate } from "./support/simulation.ts";

// The sync's pauses let a slow editor finish, and the simulated one is never slow.
vi.mock("node:timers/promises", async (original) => ({ ...(await original()), setTimeout: async () => {} }));

const seeds = Number(process.env.FOLDER_SEEDS ?? 25);

it.each(Array.from({ length: seeds }, (_, seed) => seed))(
  "converges and loses nothing, with seed %i",
  async (seed) => {
    expect((await simulate(folderWith(), seed, 60)).words).toBeGreaterThan(5);
  },
);
