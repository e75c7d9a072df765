export const documentPath = (id: string): string => `/documents/${encodeURIComponent(id)}`;
export const libraryPath = (id?: string): string => (id ? `/library/${encodeURIComponent(id)}` : "/library");
