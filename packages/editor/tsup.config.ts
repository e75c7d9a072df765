import { base } from "../../tsup.base.ts";

export default { ...base, entry: ["src/index.ts", "src/tiptap.ts", "src/tiptap-kit.ts"] };
