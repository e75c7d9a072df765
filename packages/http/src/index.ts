export { type ClientOptions, createClient, openShare } from "./client.ts";
export { createHandler, type HandlerOptions, type Identity } from "./handler.ts";
