export { applyEdits } from "./pipeline.ts";
