export function toIso(time: number): string;
export function toIso(time: number | null): string | null;
export function toIso(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

export function fromIso(time: string | null | undefined): number | null {
  return time ? Date.parse(time) : null;
}
