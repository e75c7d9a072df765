import { base } from "../../tsup.base.ts";

export default { ...base, entry: ["src/index.ts", "src/libsql.ts", "src/d1.ts", "src/durable-object.ts"] };
