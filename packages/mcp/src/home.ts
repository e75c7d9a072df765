import { homedir } from "node:os";

/** MCP clients start programs without a shell, so nothing else turns a leading `~` into the home folder. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}
