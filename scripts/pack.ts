// Builds the packages, and writes a tarball of each to tarballs/.
import { execSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
rmSync(join(root, "tarballs"), { recursive: true, force: true });
mkdirSync(join(root, "tarballs"));
execSync("turbo run build --output-logs=errors-only", { cwd: root, stdio: "inherit" });
execSync("npm pack --workspace packages --pack-destination tarballs --loglevel=error", {
  cwd: root,
  stdio: "inherit",
});
