import { checkLimit, type Limits } from "../api/limits.ts";
import type { Page } from "../api/values.ts";

const defaultPageSize = 20;

export interface Paging {
  page: number;
  offset: number;
  limit: number;
}

export function parsePaging(limits: Limits, input: { page?: number; pageSize?: number }): Paging {
  const { page = 1, pageSize = Math.min(defaultPageSize, limits.pageSize) } = input;
  checkLimit(limits, "pageSize", pageSize, "Ask for smaller pages.");
  return { page, offset: Math.min((page - 1) * pageSize, 2 ** 30), limit: pageSize };
}

export function slicePage<Item>(all: readonly Item[], { offset, limit }: Paging): Item[] {
  return all.slice(offset, offset + limit);
}

export function toPage<Item>(items: Item[], total: number, { page, limit }: Paging): Page<Item> {
  return { items, total, page, pageSize: limit };
}
