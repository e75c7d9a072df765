import type { ModelSettings } from "../agent/model.ts";

/** A real model's settings, or undefined for the scripted one. */
export function modelSettings(env: NodeJS.ProcessEnv): ModelSettings | undefined {
  const { OPENAI_BASE_URL: baseURL, OPENAI_MODEL: name, OPENAI_API_KEY: apiKey } = env;
  if (baseURL && name) return { name, baseURL, apiKey };
  if (baseURL || name) throw new Error("A real model needs both OPENAI_BASE_URL and OPENAI_MODEL.");
  return undefined;
}

/** Lets the agent that runs in the page use the real model. The key is added here, and never leaves. */
export async function forwardToModel(settings: ModelSettings, request: Request): Promise<Response> {
  const { name, baseURL, apiKey } = settings;
  const response = await fetch(`${baseURL.replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: JSON.stringify({ ...(await request.json()), model: name }),
    signal: request.signal,
  });
  if (response.ok) return new Response(response.body, { headers: { "content-type": "text/event-stream" } });
  // A provider's refusal may quote the key.
  console.error(`The model answered ${response.status}: ${await response.text()}`);
  const message = `The model answered ${response.status}. The server's log says why.`;
  return Response.json({ error: { message } }, { status: response.status });
}
