// Replays what a model did for each job, with our tools and with plain file tools, and counts its tokens.
import { join } from "node:path";
import { bindTools, createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { report } from "../measure.ts";
import { runFileTool } from "../tool-jobs/file-tools.ts";
import { jobs } from "../tool-jobs/jobs.ts";
import { acceptAndJudge, createScene, exportAsFiles, findWrongTexts } from "../tool-jobs/judge.ts";
import { type Files, readFiles, seedLibrary } from "../tool-jobs/library.ts";
import { type Call, fillIn, listIds, readRecording } from "../tool-jobs/recording.ts";

type Cost = Record<"calls" | "read" | "written", number>;

/** File tools have no place for a reason, so ours are counted without theirs. */
const withoutReasons = (key: string, value: unknown): unknown =>
  key === "summary" || key === "why" ? undefined : value;

async function replay(
  steps: Call[][],
  files: Files,
  run: (call: Call) => Promise<string> | string,
): Promise<Cost> {
  const cost = { calls: 0, read: 0, written: 0 };
  const ids: string[] = [];
  for (const step of steps) {
    const calls = step.map(({ tool, input }) => ({ tool, input: fillIn(input, files, ids) }));
    const results = await Promise.all(calls.map(run));
    ids.push(...results.flatMap(listIds));
    cost.calls += calls.length;
    for (const result of results) cost.read += countTokens(result);
    for (const { tool, input } of calls)
      cost.written += countTokens(tool + JSON.stringify(input, withoutReasons));
  }
  return cost;
}

async function compare(files: Files): Promise<void> {
  const [ourCalls, fileCalls] = [readRecording("our-calls"), readRecording("file-calls")];
  const rows: [name: string, ours: Cost, plain: Cost][] = [];
  for (const [name, job] of Object.entries(jobs)) {
    const [ourSteps, fileSteps] = [ourCalls[name], fileCalls[name]];
    if (!ourSteps || !fileSteps) continue;
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    const workspace = docs.workspace("you");
    await seedLibrary(workspace, files);
    const scene = createScene(workspace, files);
    await job.prepare?.(scene);
    const { folder, paths } = await exportAsFiles(workspace, files);
    const tools = new Map(bindTools(workspace, { sessionId: "chat" }).map((tool) => [tool.name, tool]));
    const ours = await replay(ourSteps, files, async ({ tool: toolName, input }) => {
      const tool = tools.get(toolName);
      return tool ? tool.toText(await tool.run(input)) : "No such tool";
    });
    const plain = await replay(fileSteps, files, ({ tool, input }) => runFileTool(folder, tool, input));
    const wrong = [
      ...(await acceptAndJudge(job, scene, files)),
      ...(await findWrongTexts(job, scene, files, (file) => folder.get(paths.get(file) ?? "") ?? null)),
    ];
    if (wrong.length > 0) throw new Error(`The job ${name} left these wrong: ${wrong.join(", ")}.`);
    rows.push([name, ours, plain]);
    await docs.close();
  }
  const total = (side: 1 | 2): Cost => {
    const sum = (field: keyof Cost): number => rows.reduce((all, row) => all + row[side][field], 0);
    return { calls: sum("calls"), read: sum("read"), written: sum("written") };
  };
  report(
    "A model's tokens, ours / with file tools (o200k; target: reads no more, and writes at most half)",
    [...rows, ["All", total(1), total(2)] as const].map(([name, ours, plain]) => ({
      Job: name,
      Calls: `${ours.calls} / ${plain.calls}`,
      Read: `${ours.read} / ${plain.read}`,
      Written: `${ours.written} / ${plain.written}`,
      "Read, ratio": ours.read / plain.read,
      "Written, ratio": ours.written / plain.written,
    })),
  );
}

const data = process.env.DATA_DIR;
if (data) await compare(readFiles(join(data, "markdown")));
else console.log("Not run: set DATA_DIR to the folder that holds the Markdown files of the checks.");
