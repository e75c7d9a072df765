// Type-checks every code sample in the docs as a module of its own, and checks that relative links lead somewhere.
import { spawnSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { linksIn, samplesIn } from "../test/support/samples.ts";

process.chdir(join(import.meta.dirname, ".."));
const pages = globSync(["README*.md", "docs/*.md", "examples/*/README.md"]);
const folder = ".samples";
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);

let count = 0;
for (const page of pages) {
  for (const { language, code, line } of samplesIn(page)) {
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

const broken = pages.flatMap((page) =>
  linksIn(page)
    .filter(
      (link) => !/^\w+:/.test(link) && !existsSync(join(dirname(page), decodeURI(link.replace(/#.*/, "")))),
    )
    .map((link) => `${page}: ${link} leads nowhere`),
);
for (const line of broken) console.error(line);
console.log(
  `${count} samples in ${pages.length} pages: ${status === 0 ? "all type-check" : "some do not type-check"}.`,
);
if (status !== 0 || count === 0 || broken.length > 0) process.exitCode = 1;
