import { base } from "../../tsup.base.ts";

// The entry's "use client" directive survives only without tsup's Rollup pass, so `treeshake` stays off.
export default { ...base, treeshake: false };
