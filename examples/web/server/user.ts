import type { Context } from "hono";
import { setCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";

const cookieName = "agent-docs-user";
const year = 365 * 24 * 60 * 60;

/** Stands in for a login: each browser is a user, known by a random cookie. Put your own session check here. */
export function userOf(request: Request): { userId: string; actor: string } | null {
  const userId = parse(request.headers.get("cookie") ?? "", cookieName)[cookieName];
  return userId ? { userId, actor: "You" } : null;
}

export function signIn(context: Context): void {
  const userId = userOf(context.req.raw)?.userId ?? crypto.randomUUID();
  setCookie(context, cookieName, userId, { httpOnly: true, sameSite: "Strict", maxAge: year });
}
