// Type-checks every code sample in the docs as a module of its own, and checks that relative links lead to a file
// and, if they name one, to a heading.
import { spawnSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { linksIn, samplesIn } from "../test/support/samples.ts";

process.chdir(join(import.meta.dirname, ".."));
const pages = globSync(["README*.md", "docs/**/*.md", "examples/*/README.md"]);
// The repository does not depend on these frameworks, so a sample that imports one is left out.
const frameworkImport = /from "(@mastra\/|@langchain\/|langchain"|@openai\/agents")/;
const folder = ".samples";
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);

let count = 0;
for (const page of pages) {
  for (const { language, code, line } of samplesIn(page)) {
    if (frameworkImport.test(code)) continue;
    writeFileSync(
      join(folder, `${page.replaceAll(/\W/g, "-")}-line-${line}.${language}`),
      `${code}\nexport {};\n`,
    );
    count++;
  }
}
const config = {
  extends: "../tsconfig.base.json",
  compilerOptions: { types: ["node"], lib: ["ESNext", "DOM"] },
};
writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
const { status } = spawnSync("tsc", ["-p", folder], { stdio: "inherit" });
rmSync(folder, { recursive: true });

/** The anchors that GitHub gives a page's headings. */
function headingAnchors(page: string): string[] {
  const headings = readFileSync(page, "utf8").match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = decodeURI(link).split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || headingAnchors(target).includes(anchor));
}

const broken = pages.flatMap((page) =>
  linksIn(page)
    .filter((link) => !/^\w+:/.test(link) && !leadsSomewhere(page, link))
    .map((link) => `${page}: ${link} leads nowhere`),
);
for (const line of broken) console.error(line);
console.log(
  `${count} samples in ${pages.length} pages: ${status === 0 ? "all type-check" : "some do not type-check"}.`,
);
if (status !== 0 || count === 0 || broken.length > 0) process.exitCode = 1;
