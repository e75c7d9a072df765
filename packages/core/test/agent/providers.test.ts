import { createTools } from "@agent-docs/core";
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogle } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { latest, plan } from "./harness.ts";

/** Each provider's model, and where its request holds the tools. */
const providers = {
  "OpenAI Responses": [(settings) => createOpenAI(settings)("gpt-5"), (body) => body.tools],
  "OpenAI Chat": [
    (settings) => createOpenAI(settings).chat("gpt-5"),
    (body) => body.tools.map((tool) => tool.function),
  ],
  Anthropic: [(settings) => createAnthropic(settings)("claude-sonnet-4-5"), (body) => body.tools],
  Bedrock: [
    (settings) => createAmazonBedrock({ ...settings, region: "us-east-1" })("us.amazon.nova-pro-v1:0"),
    (body) => body.toolConfig.tools.map(({ toolSpec }) => toolSpec),
  ],
  Google: [
    (settings) => createGoogle(settings)("gemini-2.5-pro"),
    (body) => body.tools[0].functionDeclarations,
  ],
};

/** The definitions that the provider's package would send. Nothing leaves the process. */
async function sent(provider: string, tools) {
  const [model, toolsOf] = providers[provider];
  let body = "";
  const fetch = async (_url, request) => {
    body = request.body;
    return Response.json({}, { status: 400 });
  };
  await expect(
    generateText({ model: model({ apiKey: "none", fetch }), tools, prompt: "Hi", maxRetries: 0 }),
  ).rejects.toThrow();
  return toolsOf(JSON.parse(body));
}

const keywords = ["type", "description", "properties", "required", "additionalProperties", "items", "enum"];

function checkSchema(schema, depth: number) {
  expect(keywords).toEqual(expect.arrayContaining(Object.keys(schema)));
  expect(["object", "array", "string", "number", "boolean"]).toContain(schema.type);
  expect(depth).toBeLessThanOrEqual(3);
  if (schema.enum) expect(schema.type).toBe("string");
  if (schema.type === "array") checkSchema(schema.items, depth + 1);
  if (schema.type !== "object") return;
  expect(schema.additionalProperties).toBeFalsy();
  expect(schema.properties).not.toEqual({});
  for (const property of Object.values(schema.properties)) checkSchema(property, depth + 1);
}

it.each(Object.keys(providers))("sends %s plain schemas for every tool", async (provider) => {
  const { workspace, tools } = await latest.setUp(plan, { editor: { getDocument: () => null } });
  const all = { ...tools, ...createTools(workspace, { readOnly: true, prefix: "kb_" }) };
  const definitions = await sent(provider, all);
  expect(definitions.map(({ name }) => name)).toEqual(Object.keys(all));
  for (const { name, description, strict, ...rest } of definitions) {
    const schema = rest.parameters ?? rest.input_schema ?? rest.parametersJsonSchema ?? rest.inputSchema.json;
    expect(name).toMatch(/^\w{1,64}$/);
    expect(description.length).toBeGreaterThan(20);
    expect(strict).toBe(provider === "OpenAI Responses" ? false : undefined);
    expect(schema.type).toBe("object");
    checkSchema(schema, 0);
  }
  const update = definitions.find(({ name }) => name === "updateDocumentMetadata");
  expect(JSON.stringify(update)).toContain('"required":["docId","metadata"]');
});

it.each(Object.keys(providers))(
  "keeps the definitions for %s within their token budgets",
  async (provider) => {
    const { workspace, tools } = await latest.setUp();
    const cost = async (set) => countTokens(JSON.stringify(await sent(provider, set)));
    expect(await cost(createTools(workspace))).toBeLessThanOrEqual(1600);
    expect(await cost(tools)).toBeLessThanOrEqual(5000);
  },
);
