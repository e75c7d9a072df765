// Type-checks an app that uses the tools' types, against each major version of the AI SDK.
import { createRequire } from "node:module";
import { join } from "node:path";
import ts from "typescript";

const root = join(import.meta.dirname, "..");
const app = join(import.meta.dirname, "tool-types/app.ts");
const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);

for (const name of ["ai", "ai-6"]) {
  const sdk = join(createRequire(app).resolve(`${name}/package.json`), "../dist/index.d.ts");
  const settings = { ...config.compilerOptions, paths: { ai: [sdk] } };
  const program = ts.createProgram([app], ts.convertCompilerOptionsFromJson(settings, root).options);
  if (!program.getSourceFile(sdk)) throw new Error(`The types of ${name} were not loaded.`);
  const faults = program.getSemanticDiagnostics(program.getSourceFile(app));
  for (const { messageText } of faults) console.log(ts.flattenDiagnosticMessageText(messageText, "\n"));
  console.log(`The tools' types on ${name}: ${faults.length} faults`);
  if (faults.length > 0) process.exitCode = 1;
}
