import { createHash } from "node:crypto";

/** What OpenAI, Anthropic, Google and Bedrock all accept. */
const validName = /^[a-zA-Z][\w-]{0,63}$/;

/**
 * `server__tool`, which it adds to `taken`. A name that had to change, or that two servers could both claim, ends
 * in a hash of the original. So a tool keeps its name whichever other servers load.
 */
export function claimName(server: string, tool: string, taken: Set<string>): string {
  const plain = `${server}__${tool}`;
  const stem = plain.replace(/[^\w-]/g, "_").replace(/^(?![a-zA-Z])/, "mcp_");
  const hashed = (attempt: number): string => {
    const hash = createHash("sha256").update(JSON.stringify([server, tool, attempt]));
    // The end names the tool, which tells a model more than the server's name does.
    const short = stem.length > 55 ? `${stem.slice(0, 14)}_${stem.slice(-40)}` : stem;
    return `${short}_${hash.digest("hex").slice(0, 8)}`;
  };
  let name = validName.test(plain) && plain.indexOf("__") === server.length ? plain : hashed(0);
  for (let attempt = 1; taken.has(name); attempt++) name = hashed(attempt);
  taken.add(name);
  return name;
}
