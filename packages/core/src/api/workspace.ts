import type { Hints, Permissions } from "./access.ts";
import type { Activity } from "./activity.ts";
import type { Conversations } from "./conversations.ts";
import type { Documents } from "./documents.ts";
import type { SubscribeOptions, WorkspaceEvent } from "./events.ts";
import type { Files } from "./files.ts";
import type { History } from "./history.ts";
import type { Memory } from "./memory.ts";
import type { Proposals } from "./proposals.ts";
import type { SearchHit, SearchInput, SearchPage } from "./search.ts";
import type { Shares } from "./shares.ts";
import type { Transfer } from "./transfer.ts";

/** One user's data. Every method but `subscribe` and `exportRecords` is async, and takes and returns plain JSON. */
export interface Workspace extends Transfer {
  documents: Documents;
  history: History;
  proposals: Proposals;
  memory: Memory;
  conversations: Conversations;
  shares: Shares;
  files: Files;
  activity: Activity;
  /** What this handle may do. */
  permissions(): Promise<Permissions>;
  /** For tools and hooks, which are made without waiting. The HTTP client has none. */
  readonly hints?: Hints;
  search(query: string, input?: SearchInput): Promise<SearchHit[]>;
  /** `search`, with whether there are more hits, and their total for `exact`. */
  searchPage(query: string, input?: SearchInput): Promise<SearchPage>;
  /** Events after commit, in order, from any process or tab. Returns the unsubscribe. */
  subscribe(listener: (event: WorkspaceEvent) => void, options?: SubscribeOptions): () => void;
}
