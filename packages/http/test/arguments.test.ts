import { expect, it } from "vitest";
import { decodeArguments, encodeArguments } from "../src/arguments.ts";
import type { Route } from "../src/routes.ts";

const decode = (route: Route, target: string) =>
  decodeArguments(route, {
    path: {},
    query: Object.fromEntries(new URLSearchParams(target.split("?")[1])),
    body: undefined,
    ifMatch: undefined,
  });

it.each(["query", "query:depth,all,text"] as const)("carries any JSON options in %s", (source) => {
  const route: Route = ["GET", "/things", source];
  const options = {
    depth: 2,
    all: true,
    text: "12",
    from: "7",
    part: 0.5,
    ids: ["a", 1],
    none: [],
    blank: "",
  };
  expect(decode(route, encodeArguments(route, [options]).target)).toEqual([options]);
});

it("reads the options that a route names as numbers and booleans, and the rest as text", () => {
  const route: Route = ["GET", "/things", "query:depth,all"];
  const target = "/things?depth=2&all=true&page=3&keyword=100";
  const options = { depth: 2, all: true, page: 3, keyword: "100" };
  expect(decode(route, `${target}&tag=`)).toEqual([options]);
  expect(encodeArguments(route, [options]).target).toBe(target);
});
