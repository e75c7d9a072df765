import type { ModelCall } from "../../api/conversations.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { type LearnMessage, learn, messagesPerCall } from "../learn/index.ts";
import { makeStorable } from "../words.ts";
import type { Answer } from "./answer.ts";
import type { MemoryMiddlewareOptions, MiddlewareWorkspace } from "./options.ts";
import { describeCall, readPrompt } from "./prompt.ts";
import { readText, readTranscript } from "./transcript.ts";
import type { Call, Model } from "./types.ts";

/** A call as the host made it, before memory was added. */
export interface Exchange {
  call: Call;
  model: Model;
  /** The provider keeps the earlier turns. */
  partial: boolean;
  answer: Answer;
}

/** How many of a chat's last messages are compared with what is stored. */
const transcriptLength = 40;
/** Under the default `messageBytes` limit, in any script. */
const longestRecorded = 300_000;

/** Records and learns once a call has ended. It never throws: a failure here must not cost the user their answer. */
export class AfterAnswer {
  readonly #workspace: MiddlewareWorkspace;
  readonly #options: MemoryMiddlewareOptions;
  /** The last call that was the chat's own. */
  #chat: { purpose: string; waitsForTools: boolean } | undefined;

  constructor(workspace: MiddlewareWorkspace, options: MemoryMiddlewareOptions) {
    this.#workspace = workspace;
    this.#options = options;
  }

  /** Without `waitUntil`, it resolves once the messages are stored. Learning is never waited for. */
  async run({ call, model, partial, answer }: Exchange): Promise<void> {
    const { record, learn, sessionId, waitUntil } = this.#options;
    if (!record && !learn) return;
    const said = { role: "assistant", content: answer.texts.map((text) => ({ type: "text", text })) };
    const transcript = readTranscript([...call.prompt, said]);
    const setup = describeCall(call);
    if (this.#isAside(setup, transcript.filter(({ role }) => role === "user").length, answer)) return;

    // After tool results, a provider that keeps the history may be sent nothing else.
    if (partial && transcript.length === 0) transcript.push({ role: "assistant", text: readText(said) });
    // No later call has this turn's question then, so unless it is stored it is learned from at once.
    const isDue = partial && !record ? !readPrompt(call.prompt).continuing : answer.end === "done";

    const messages = transcript
      .slice(-transcriptLength)
      .map(({ role, text }) => ({ role, text: makeStorable(text, longestRecorded) }));
    const input = { messages, skipped: transcript.length - messages.length, call: setup, partial };
    const recording =
      record && sessionId !== undefined
        ? this.#guard(() => this.#workspace.conversations.record(sessionId, input))
        : Promise.resolve(undefined);
    const learning = recording.then((recorded) => {
      const isRefused = recorded?.ids.every((id) => id === null);
      if (!learn || !isDue || isRefused) return undefined;
      const named = messages.map((message, index) => ({ ...message, id: recorded?.ids[index] ?? undefined }));
      return this.#guard(async () => {
        const stored =
          partial && recorded && sessionId ? await this.#workspace.conversations.get(sessionId) : undefined;
        await this.#learn(stored?.messages ?? named, model);
      });
    });
    if (waitUntil) await this.#guard(async () => void waitUntil(learning));
    else await recording;
  }

  /** A lone question with another purpose than the chat's asks for a title, or comes from inside a tool. */
  #isAside(setup: ModelCall, asked: number, { end }: Answer): boolean {
    const purpose = JSON.stringify(setup);
    const chat = this.#chat;
    if (chat && asked === 1 && purpose !== chat.purpose && (chat.waitsForTools || !setup.hasTools))
      return true;
    this.#chat = { purpose, waitsForTools: end === "tools" };
    return false;
  }

  /** The earlier messages go too, in case their own turn's work was cut off. */
  async #learn(messages: readonly LearnMessage[], model: Model): Promise<void> {
    const { learn: settings, sessionId, timeZone } = this.#options;
    const asked = messages.flatMap(({ role }, index) => (role === "user" ? index : []));
    const recent = messages.slice((asked.at(-messagesPerCall - 1) ?? -1) + 1);
    const own = typeof settings === "object" ? settings : {};
    const { skipped } = await learn(this.#workspace, recent, {
      ...own,
      model: own.model ?? model,
      sessionId,
      timeZone,
    });
    if (skipped.some(({ reason }) => reason === "malformed"))
      throw new AgentDocsError(
        "invalid_input",
        "The learner's answer was not the JSON that it was asked for. If this goes on, give learn another model.",
      );
  }

  async #guard<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      const { onError = console.error } = this.#options;
      await Promise.resolve(error).then(onError).catch(console.error);
      return undefined;
    }
  }
}
