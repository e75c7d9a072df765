import type { Workspace } from "@agent-docs/core";
import type { Job, Scene } from "./jobs.ts";
import { type Files, findFile, makeId } from "./library.ts";

export function createScene(workspace: Workspace, files: Files): Scene {
  return {
    workspace,
    id: (file) => makeId(findFile(files, file)),
    original: (file) => files.get(findFile(files, file)) ?? "",
  };
}

/** The files whose text is not what the job should have left. `read` gives null for one that is gone. */
export async function findWrongTexts(
  { texts = {} }: Job,
  scene: Scene,
  files: Files,
  read: (name: string) => Promise<string | null> | string | null,
): Promise<string[]> {
  const expectations = new Map(
    Object.entries(texts).map(([file, expect]) => [findFile(files, file), expect]),
  );
  const wrong: string[] = [];
  for (const [name, original] of files) {
    const expect = expectations.get(name);
    const [expected, text] = [expect ? expect(original, scene) : original, await read(name)];
    if (typeof expected === "function" ? text === null || !expected(text) : text !== expected)
      wrong.push(name);
  }
  return wrong;
}

/** Plays the person who accepts all that waits, then says what is wrong with the workspace. */
export async function acceptAndJudge(job: Job, scene: Scene, files: Files): Promise<string[]> {
  const { proposals, documents } = scene.workspace;
  const { items } = await proposals.list({ status: "pending" });
  for (const { id } of items.toReversed()) await proposals.accept(id);
  const wrong = await findWrongTexts(job, scene, files, (name) =>
    documents.get(makeId(name)).then(
      ({ content }) => content,
      () => null,
    ),
  );
  return (await job.holds?.(scene)) === false ? [...wrong, "the state of the workspace"] : wrong;
}

/** The workspace as files named by their titles, and each file's path by the name that it was read from. */
export async function exportAsFiles(
  { documents }: Workspace,
  files: Files,
): Promise<{ folder: Files; paths: Map<string, string> }> {
  const folder: Files = new Map();
  const paths = new Map<string, string>();
  for (const name of files.keys()) {
    const { title, content } = await documents.get(makeId(name));
    let path = `${title}.md`;
    for (let copy = 2; folder.has(path); copy++) path = `${title} (${copy}).md`;
    folder.set(path, content);
    paths.set(name, path);
  }
  return { folder, paths };
}
