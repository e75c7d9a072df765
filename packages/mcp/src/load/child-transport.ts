import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { JSONRPCMessage, MCPTransport } from "@ai-sdk/mcp";
import { ReadBuffer } from "@modelcontextprotocol/server";
import spawn from "cross-spawn";
import { onExit } from "signal-exit";
import { readErrorCode, readErrorMessage } from "../errors.ts";
import type { CommandServer } from "./config.ts";

const windows = process.platform === "win32";

/** What a program needs in order to run. The host's other variables may be secrets. */
const inherited =
  /^(PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|TERM|LANG|TMPDIR|TEMP|APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|USERNAME|USERPROFILE)$/i;

/** How long a server has to leave by itself, first after its input ends and then after SIGTERM. */
const grace = 1000;

interface Failure {
  reason: string;
  /** The reason with the end of the server's error output, which may hold secrets and is not for a model. */
  detail: string;
}

/**
 * Talks to a server over its standard streams. Unlike the AI SDK's transport, `close` waits until the server is
 * gone, and ends its descendants too: under `npx`, the server is a grandchild.
 */
export class ChildTransport implements MCPTransport {
  readonly supportsProtocolVersionDiscovery = true;
  readonly waitsForProtocolVersionDiscovery = true;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server stopped, unless `close` stopped it. */
  failure: Failure | undefined;
  readonly #server: CommandServer;
  readonly #onFailure: (failure: string) => void;
  readonly #output = new ReadBuffer({ maxBufferSize: 64 * 1024 * 1024 });
  #child: ChildProcess | undefined;
  #gone: Promise<void> = Promise.resolve();
  #closing = false;
  #stderr = "";
  #killReason: string | undefined;

  constructor(server: CommandServer, onFailure: (failure: string) => void) {
    this.#server = server;
    this.#onFailure = onFailure;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#server;
    const basics = Object.entries(process.env).filter(([name]) => inherited.test(name));
    const variables = Object.entries({ ...Object.fromEntries(basics), ...env });
    const child = spawn(command, args ?? [], {
      env: Object.fromEntries(variables.map(([name, value]) => [name, value ?? undefined])),
      cwd: cwd ?? undefined,
      // A process group of its own lets one signal reach all that it starts.
      detached: !windows,
      windowsHide: true,
    });
    child.stdin?.on("error", (error) => this.onerror?.(error));
    child.stdout?.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-1000);
    });
    child.on("error", (error) => this.onerror?.(error));
    if (child.pid !== undefined) {
      this.#child = child;
      this.#gone = this.#follow(child);
    }
    await once(child, "spawn").catch((error: unknown) => {
      if (readErrorCode(error) !== "ENOENT") throw error;
      if (cwd && !existsSync(cwd)) throw new Error(`The folder "${cwd}" was not found. Correct "cwd".`);
      const missing = `The command "${command}" was not found.`;
      throw new Error(`${missing} "command" is the program alone; its arguments go in "args".`);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#child?.stdin?.end();
    const timers = [
      setTimeout(() => this.#signal("SIGTERM"), grace),
      setTimeout(() => this.#signal("SIGKILL"), 2 * grace),
    ];
    await this.#gone;
    for (const timer of timers) clearTimeout(timer);
  }

  async #follow(child: ChildProcess): Promise<void> {
    const forget = onExit(() => this.#signal("SIGKILL"));
    const drained = new Promise((resolve) => child.once("close", resolve));
    const ending = await new Promise<string>((resolve) => {
      child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
    });
    this.#signal("SIGKILL");
    this.#child = undefined;
    forget();
    // A descendant that left the group can hold the pipes open for good.
    await Promise.race([drained, sleep(grace, undefined, { ref: false })]);
    child.stdout?.destroy();
    child.stderr?.destroy();
    if (!this.#closing) {
      const reason = this.#killReason ?? `It stopped with ${ending}.`;
      this.failure = { reason, detail: `${reason} ${this.#stderr.trim()}`.trim() };
      this.#onFailure(this.failure.detail);
    }
    this.onclose?.();
  }

  #signal(signal: NodeJS.Signals): void {
    const pid = this.#child?.pid;
    if (pid === undefined) return;
    try {
      if (!windows) process.kill(-pid, signal);
      else if (this.#child?.exitCode === null) spawn.sync("taskkill", ["/pid", `${pid}`, "/t", "/f"]);
    } catch {
      // The group is empty.
    }
  }

  #receive(chunk: Buffer): void {
    try {
      this.#output.append(chunk);
    } catch (error) {
      this.#killReason = `It was stopped for sending too much: ${readErrorMessage(error)}.`;
      this.#signal("SIGKILL");
    }
    for (;;) {
      try {
        const message = this.#output.readMessage();
        if (!message) return;
        this.onmessage?.(message as JSONRPCMessage);
      } catch (error) {
        // A log line, or an answer that came too late.
        this.onerror?.(error as Error);
      }
    }
  }
}
